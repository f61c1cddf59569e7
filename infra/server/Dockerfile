# From the repository's root: docker build --file infra/server/Dockerfile --tag linnet .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --profile dist --package linnet

FROM debian:bookworm-slim
# Webhooks and single sign-on need the list of certificate authorities.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/dist/linnet /usr/local/bin/
RUN useradd --uid 10001 linnet && install -d -o linnet /data
USER 10001
ENV LINNET_DATA=/data LINNET_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["linnet"]
CMD ["serve"]
