//! A folder that behaves like S3, and whose calls can be watched and broken.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, GetResultPayload, ListResult, MultipartUpload,
    ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, PutMultipartOptions, PutOptions, PutPayload,
    PutResult, Result,
};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::faults::{AwsCall, Fault, Network};

/// The network's rule sees `GetObject`, `ListObjects`, `PutObject` and `DeleteObject`, each with its `Key`.
#[derive(Clone)]
pub struct FailingFiles {
    folder: Arc<tokio::sync::Mutex<LocalFileSystem>>,
    network: Network,
    delayed: Arc<Mutex<Vec<BoxFuture<'static, ()>>>>,
}

impl FailingFiles {
    pub fn new(folder: &std::path::Path, network: Network) -> Self {
        let folder = LocalFileSystem::new_with_prefix(folder).unwrap().with_automatic_cleanup(true);
        Self { folder: Arc::new(folder.into()), network, delayed: Arc::default() }
    }

    pub async fn land_delayed(&self) {
        let delayed = std::mem::take(&mut *self.delayed.lock().unwrap());
        for call in delayed {
            call.await;
        }
    }

    /// A call is atomic, and once made it goes on although its caller stops.
    async fn call<T: Send + 'static>(
        &self,
        operation: &str,
        key: &Path,
        work: impl for<'a> FnOnce(&'a LocalFileSystem) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Result<T> {
        let folder = self.folder.clone();
        let work = async move { work(&*folder.lock().await).await };
        let call = AwsCall { operation: operation.to_owned(), body: json!({"Key": key.as_ref()}) };
        match self.network.fault_for(&call) {
            None => return tokio::spawn(work).await.unwrap(),
            Some(Fault::LoseReply) => drop(tokio::spawn(work).await),
            Some(Fault::Delay) => self.delayed.lock().unwrap().push(work.map(drop).boxed()),
            Some(Fault::Panic) => panic!("injected"),
            Some(_) => {}
        }
        Err(Error::Generic { store: "test", source: "injected".into() })
    }
}

/// As on S3, a version is a hash of the contents.
async fn read(folder: &LocalFileSystem, path: &Path) -> Result<(ObjectMeta, Vec<u8>)> {
    let found = folder.get(path).await?;
    let meta = found.meta.clone();
    let bytes = found.bytes().await?;
    Ok((ObjectMeta { e_tag: Some(hex::encode(Sha256::digest(&bytes))), ..meta }, bytes.into()))
}

#[async_trait]
impl ObjectStore for FailingFiles {
    async fn put_opts(
        &self,
        path: &Path,
        payload: PutPayload,
        options: PutOptions,
    ) -> Result<PutResult> {
        let own = path.clone();
        let put = self.call("PutObject", path, |folder| {
            Box::pin(async move {
                let mut mode = options.mode;
                if let PutMode::Update(expected) = &mode {
                    if read(folder, &own).await?.0.e_tag != expected.e_tag {
                        return Err(Error::Precondition {
                            path: own.into(),
                            source: "changed".into(),
                        });
                    }
                    mode = PutMode::Overwrite;
                }
                let mut result = folder.put_opts(&own, payload, mode.into()).await?;
                result.e_tag = read(folder, &own).await?.0.e_tag;
                Ok(result)
            })
        });
        put.await
    }

    async fn get_opts(&self, path: &Path, options: GetOptions) -> Result<GetResult> {
        let own = path.clone();
        let get = self.call("GetObject", path, |folder| {
            Box::pin(async move {
                let mut found = folder.get(&own).await?;
                let (meta, bytes) = read(folder, &own).await?;
                options.check_preconditions(&meta)?;
                found.range =
                    options.range.map_or(0..meta.size, |range| range.as_range(meta.size).unwrap());
                let bytes = bytes[found.range.start as usize..found.range.end as usize].to_vec();
                found.meta = meta;
                found.payload = GetResultPayload::Stream(stream::iter([Ok(bytes.into())]).boxed());
                Ok(found)
            })
        });
        get.await
    }

    fn delete_stream(
        &self,
        paths: BoxStream<'static, Result<Path>>,
    ) -> BoxStream<'static, Result<Path>> {
        let files = self.clone();
        let deletes = paths.and_then(move |path| {
            let files = files.clone();
            let own = path.clone();
            async move {
                let delete = files.call("DeleteObject", &path, |folder| {
                    Box::pin(async move { folder.delete(&own).await })
                });
                delete.await.map(|()| path)
            }
        });
        deletes.boxed()
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.list_with_offset(prefix, &Path::default())
    }

    fn list_with_offset(
        &self,
        prefix: Option<&Path>,
        offset: &Path,
    ) -> BoxStream<'static, Result<ObjectMeta>> {
        let files = self.clone();
        let prefix = prefix.cloned();
        let offset = offset.clone();
        let listing = async move {
            let after = offset.clone();
            let list = files.call("ListObjects", &offset, |folder| {
                Box::pin(async move {
                    let mut listed: Vec<_> =
                        folder.list_with_offset(prefix.as_ref(), &after).try_collect().await?;
                    listed.sort_by(|one, other| one.location.cmp(&other.location));
                    for file in &mut listed {
                        let bytes =
                            std::fs::read(folder.path_to_filesystem(&file.location)?).unwrap();
                        file.e_tag = Some(hex::encode(Sha256::digest(bytes)));
                    }
                    Ok(stream::iter(listed).map(Ok))
                })
            });
            list.await
        };
        listing.try_flatten_stream().boxed()
    }

    /// The archive asks this only of folders that have no subfolders.
    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        let objects = self.list(prefix).try_collect().await?;
        Ok(ListResult { objects, common_prefixes: Vec::new(), extensions: Default::default() })
    }

    async fn put_multipart_opts(
        &self,
        _: &Path,
        _: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        unreachable!("the archive's files are small")
    }

    async fn copy_opts(&self, from: &Path, to: &Path, _: CopyOptions) -> Result<()> {
        let source = from.clone();
        let target = to.clone();
        self.call("PutObject", to, |folder| {
            Box::pin(async move { folder.copy(&source, &target).await })
        })
        .await
    }
}

impl std::fmt::Debug for FailingFiles {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("FailingFiles")
    }
}

impl std::fmt::Display for FailingFiles {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, formatter)
    }
}
