import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';
import { CLIENT_SECRET } from './linnet.ts';

export type SignOnProvider = Awaited<ReturnType<typeof startProvider>>;

const FORM = `<!doctype html><link rel="icon" href="data:,"><title>Provider</title>
  <form><label>Account <input name="account"></label><button>Continue</button></form>`;

/** A certified provider, on another site than Linnet's. It takes anyone's word for who they are. */
export async function startProvider() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://localhost:${(server.address() as AddressInfo).port}`;
  const accounts = new Map<string, object>();

  return {
    flags: ['--oidc-issuer', issuer, '--oidc-client-id', 'linnet'],
    /** The claims of each subject. */
    accounts,

    /** Linnet's address is known only once that has started. With `scope`, it may ask for no other. */
    register(linnet: string, scope?: string) {
      server.removeAllListeners('request');
      const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
      const provider = new Provider(issuer, {
        clients: [
          {
            client_id: 'linnet',
            client_secret: CLIENT_SECRET,
            ...(scope && { scope }),
            redirect_uris: [`${linnet}/app/sso/callback`],
          },
        ],
        jwks: { keys: [privateKey.export({ format: 'jwk' })] },
        cookies: { keys: ['for-tests'] },
        scopes: ['openid', 'groups'],
        pkce: { required: () => true },
        claims: { email: ['email', 'email_verified'], profile: ['name'], groups: ['groups'] },
        features: { devInteractions: { enabled: false } },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_, sub) => ({
          accountId: sub,
          claims: () => ({ ...accounts.get(sub), sub }),
        }),
      });
      const answer = provider.callback();
      server.on('request', (request, response) =>
        request.url?.startsWith('/interaction/')
          ? interact(provider, request, response)
          : answer(request, response),
      );
    },

    stop: () => server.close().closeAllConnections(),
  };
}

/** The library's own pages for this load a font from the internet. */
async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse) {
  const accountId = new URL(request.url ?? '', provider.issuer).searchParams.get('account');
  if (!accountId) return response.setHeader('content-type', 'text/html').end(FORM);
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: 'linnet' });
  grant.addOIDCScope(String(params.scope));
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}
