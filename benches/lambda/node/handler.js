// The least that a Node function does to redirect: one read with the AWS SDK. It speaks the Runtime API itself.

import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { DynamoDBClient, GetItemCommand } from '@aws-sdk/client-dynamodb';

const api = `http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation`;
const dynamodb = new DynamoDBClient();
const call = (method, path, body) =>
  new Promise((resolve) => request(api + path, { method }, resolve).end(body));

for (;;) {
  const next = await call('GET', '/next');
  const { rawPath } = JSON.parse(await text(next));
  const Key = { pk: { S: `link#@#${rawPath.slice(1)}` }, sk: { S: 'link' } };
  const { Item } = await dynamodb.send(new GetItemCommand({ TableName: 'linnet-links', Key }));
  const answer = JSON.stringify({ statusCode: 302, headers: { location: Item.url.S } });
  await text(
    await call('POST', `/${next.headers['lambda-runtime-aws-request-id']}/response`, answer),
  );
}
