import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { inspect } from '../../support/inspect.ts';
import type { Linnet } from '../../support/linnet.ts';
import { counted, expect, follow, press, signIn, test } from '../../support/test.ts';

const VISITORS = 80;

/** The protocol's own client. It returns a function that calls a tool. */
async function assistant(linnet: Linnet, role: string) {
  const { key } = await linnet.api('POST', '/v1/keys', { role });
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/v1/mcp', linnet.url), { requestInit }),
  );
  expect((await client.listTools()).tools).toHaveLength(8);
  return async (name: string, input: Record<string, unknown>) => {
    const { isError, structuredContent } = await client.callTool({ name, arguments: input });
    return { isError, ...(structuredContent as object) };
  };
}

for (const tag of ['@local', '@emulated']) {
  test(`an assistant reads a test's result ${tag}`, async ({ page, linnet, site }) => {
    const use = await assistant(linnet, 'write');
    const variants = ['old', 'new'].map((name) => ({ name, url: `${site}/${name}`, weight: 1 }));
    const link = { url: site, alias: 'offer', editable: true, track_conversions: true, variants };
    expect(await use('create_link', link)).toMatchObject({ isError: false, code: 'offer' });

    let signUps = 0;
    for (let visitor = 0; visitor < VISITORS; visitor++) {
      const headers = { 'user-agent': `Mozilla/5.0 (X11; Linux x86_64) Firefox/140.${visitor}` };
      const arrived = new URL((await page.request.get('/offer', { headers })).url());
      if (arrived.pathname === '/old') continue;
      const ref = arrived.searchParams.get('linnet_ref');
      await linnet.api('POST', '/v1/conversions', { ref, name: 'signup', id: `${signUps++}` });
    }
    const sale = { code: 'offer', name: 'sale', id: 'order', value: 1990, currency: 'EUR' };
    await linnet.api('POST', '/v1/conversions', sale);
    await counted(linnet, 'offer', VISITORS);

    await signIn(page, linnet.rootKey);
    await inspect(page, 'conversions-overview', '/app/overview');
    await expect(page.getByText('1 of 1 link')).toBeVisible();
    await inspect(page, 'conversions-link', '/app/links/offer');
    await expect(page.getByText('19.90 EUR')).toBeVisible();
    await expect(page.getByText('By signup, new is clearly ahead.')).toBeVisible();
    await page.getByRole('link', { name: /Make this the winner.*new/ }).click();
    await expect(page.getByText(`all go to ${site}/new`)).toBeVisible();
    await press(page, 'Choose winner');
    await expect(page.getByText('By signup, new is clearly ahead.')).toBeVisible();

    const read = await assistant(linnet, 'read');
    const offer = { code: 'offer' };
    expect(await read('get_link', offer)).toMatchObject({ url: `${site}/new`, variants: [] });
    expect(await read('get_report', offer)).toMatchObject({
      clicks: VISITORS,
      conversions: [
        { name: 'sale', value: 1990 },
        { name: 'signup', count: signUps },
      ],
      tests: [{ conversion: 'signup', leader: 'new', clear: true }],
    });
    expect(await read('disable_link', offer)).toMatchObject({ isError: true, status: 403 });
  });
}

test('one-off links are made and forgotten in the dashboard', async ({ page, linnet }) => {
  await signIn(page, linnet.rootKey);
  await page.goto('/app/new');
  await page.getByLabel('Destination', { exact: true }).fill('example.com/parcel/7');
  await page.getByText('More options').click();
  await page.getByLabel('Length of the random code').fill('12');
  await page.getByLabel('Metadata').fill('{"order": "<b>7</b>"}');
  await page.getByLabel('Metadata').press('Tab');
  await page.getByLabel('Length of the random code').press('Enter');
  await expect(page.getByText('{"order":"<b>7</b>"}')).toBeVisible();
  const [{ code }] = (await linnet.api('GET', '/v1/links')).links;
  expect(code).toHaveLength(12);

  await follow(page, 'Expired links');
  await page.getByLabel('Erase after this many days').fill('7');
  await press(page, 'Save');
  await inspect(page, 'expired-links');
  expect((await linnet.api('GET', '/v1/workspaces/default')).keep_expired_days).toBe(7);

  await page.goto('/app/links');
  await page.locator('input[name=link]').check();
  await page.locator('select[name=action]').selectOption('erase');
  await press(page, 'Continue');
  await inspect(page, 'bulk-erase');
  await page.getByLabel('I know that this cannot be undone').check();
  await page.getByRole('button', { name: /^Erase/ }).click();
  await expect
    .poll(async () => (await linnet.api('GET', `/v1/links/${code}/info`)).erased)
    .toBe(true);
});
