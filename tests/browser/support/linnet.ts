import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';

const BUILT = `${import.meta.dirname}/../../../target/debug`;

export const CLIENT_SECRET = 'a secret with spaces, + and %';

export type Linnet = Awaited<ReturnType<typeof startLinnet>>;

/** A first start of the real binary or of the emulator, on a free port. */
export async function startLinnet(flags: string[], emulated = false) {
  const data = await mkdtemp(`${tmpdir()}/linnet-`);
  const [binary, first] = emulated ? ['linnet-emulator', '--aws-port=0'] : ['linnet', 'serve'];
  const usual = [first, '--data', data, '--listen', '127.0.0.1:0'];
  const server = spawn(`${BUILT}/${binary}`, [...usual, ...flags], {
    env: { LINNET_RATE_LIMIT: '0', LINNET_OIDC_CLIENT_SECRET: CLIENT_SECRET },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let message = '';
  for await (const line of createInterface(server.stdout)) {
    message += `${line}\n`;
    if (line.includes('curl')) break;
  }
  const announced = (pattern: RegExp) => {
    const found = message.match(pattern)?.[1];
    if (!found) throw new Error(`the start message has no ${pattern}:\n${message}`);
    return found;
  };
  const [url, rootKey] = [announced(/running at (\S+)/), announced(/Root key +(\S+)/)];

  return {
    url,
    rootKey,
    signInLink: announced(/(\S+ticket=\S+)/),

    /** With an empty key, the call is anonymous. */
    async api(method: string, path: string, body?: object, key = rootKey) {
      const headers: HeadersInit = key ? { authorization: `Bearer ${key}` } : {};
      return readJson(
        await fetch(url + path, {
          method,
          headers,
          body: JSON.stringify(body),
          redirect: 'manual',
        }),
      );
    },

    /** Only the emulator has these. */
    async aws(operation: `${'DynamoDB_20120810' | 'Kinesis_20131202'}.${string}`, body: object) {
      const headers = {
        'x-amz-target': operation,
        'content-type': 'application/x-amz-json-1.1',
        'x-amz-date': '20300101T000000Z',
        authorization: 'AWS4-HMAC-SHA256 Credential=test, SignedHeaders=host, Signature=0',
      };
      const address = announced(/Kinesis are at (\S+)/);
      return readJson(
        await fetch(address, { method: 'POST', headers, body: JSON.stringify(body) }),
      );
    },

    async stop() {
      server.kill();
      await once(server, 'exit');
      await rm(data, { recursive: true });
    },
  };
}

async function readJson(reply: Response) {
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${reply.url} answered ${reply.status}: ${text}`);
  return text ? JSON.parse(text) : undefined;
}
