import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { inspect } from '../support/inspect.ts';
import { expect, follow, press, signIn, test } from '../support/test.ts';

test.use({ flags: ['--webhook-networks', '127.0.0.1'] });

test("a webhook's messages pass the format's own library", async ({ page, linnet, site }) => {
  const taken: string[] = [];
  let secret = `whsec_${btoa('not yet the right one')}`;
  const receiver = createServer(async (request, response) => {
    try {
      const message = new Webhook(secret).verify(
        await text(request),
        request.headers as Record<string, string>,
      );
      taken.push((message as { type: string }).type);
    } catch {
      response.statusCode = 401;
    }
    response.end();
  }).unref();
  await once(receiver.listen(0, '127.0.0.1'), 'listening');

  await signIn(page, linnet.rootKey);
  await follow(page, 'Webhooks');
  await page
    .getByLabel("Receiver's address")
    .fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hooks`);
  await page.getByLabel('A link is made').check();
  await page.getByLabel('Links are clicked').check();
  await press(page, 'Add webhook');
  await inspect(page, 'webhook-secret');
  const shown = await page.getByLabel('Signing secret', { exact: true }).inputValue();
  await follow(page, 'Done');
  await press(page, 'Send a test');
  await expect(page.getByRole('listitem')).toContainText('The receiver answered 401');

  secret = shown;
  await press(page, 'Send a test');
  await expect(page.getByText('The receiver took the test message')).toBeVisible();
  await linnet.api('POST', '/v1/links', { url: site, alias: 'café', title: '“Ünïcode”' });
  await page.request.get('/café', { maxRedirects: 0 });
  await expect
    .poll(() => taken.toSorted(), { timeout: 60_000 })
    .toEqual(['link.clicked', 'link.created', 'webhook.test']);

  await press(page, 'Pause');
  await inspect(page, 'webhook');
  await inspect(page, 'webhooks', '/app/webhooks');
});

test('a failing webhook says so, and what waits, until it works', async ({
  page,
  linnet,
  site,
}) => {
  const receiver = createServer((_, response) => response.writeHead(500).end()).unref();
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  const { id } = await linnet.api('POST', '/v1/webhooks', { url, events: ['link.created'] });
  const read = () => linnet.api('GET', `/v1/webhooks/${id}`);
  await linnet.api('POST', '/v1/links', { url: 'example.com', alias: 'menu' });
  await expect.poll(async () => (await read()).failure, { timeout: 60_000 }).toBeTruthy();

  await signIn(page, linnet.rootKey);
  await follow(page, 'Webhooks');
  await expect(page.locator('.records li')).toContainText(/Failing\s+1 event waits/);
  await inspect(page, 'webhook-failing', `/app/webhooks/${id}`);
  await expect(page.getByLabel('Waiting events')).toContainText(/\/menu\s+(Next try|Due now)/);

  await page.getByLabel("Receiver's address").fill(site.replace('localhost', '127.0.0.1'));
  await press(page, 'Save');
  await expect.poll(async () => (await read()).waiting, { timeout: 200_000 }).toBe(0);
  await page.reload();
  await expect(page.locator('.heading .badge')).toHaveText('Active');
  await expect(page.getByLabel('Deliveries').locator('li').first()).toContainText('/menuDelivered');
  await expect(page.getByRole('main')).not.toContainText('Next try');
  await page.goto('/app/audit');
  await expect(page.getByRole('main')).toContainText('its address was changed');
});
