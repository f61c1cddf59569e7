import { readFile } from 'node:fs/promises';
import { inspect } from '../../support/inspect.ts';
import { startLinnet } from '../../support/linnet.ts';
import { expect, follow, press, signIn, test } from '../../support/test.ts';

test('many links are changed at once', async ({ page, linnet }) => {
  const filler = Array(300).fill({ url: 'example.com/flyer', tags: ['flyers'] });
  await linnet.api('POST', '/v1/batch', { links: filler });
  for (const alias of ['menu', 'wine', 'poster']) {
    const link = {
      url: `old.example/${alias}?utm_source=print`,
      alias,
      editable: alias !== 'poster',
    };
    await linnet.api('POST', '/v1/links', link);
  }
  const choose = async (which: string, action: string) => {
    if (which === 'matching') await page.getByLabel('Select all on this page').check();
    await page.getByLabel('Which links').selectOption(which);
    await page.getByLabel('Action').selectOption(action);
    await press(page, 'Continue');
  };

  await signIn(page, linnet.rootKey);
  await page.getByLabel('Select all on this page').check();
  await expect(page.getByLabel('Which links')).toContainText('25 ticked');
  await page.getByLabel('Select all on this page').uncheck();
  for (const code of ['menu', 'wine'])
    await page.getByLabel(new RegExp(`Select .*/${code}`)).check();
  await inspect(page, 'bulk-ticked');
  await choose('ticked', 'tag');
  await page.getByLabel('Tags', { exact: true }).fill('table');
  await inspect(page, 'bulk-tag');
  await press(page, 'Change 2 links');
  await follow(page, 'Back to the list');

  await choose('matching', 'replace_host');
  await page.getByLabel('Old host').fill('old.example');
  await page.getByLabel('New host').fill('nwe.example');
  await press(page, 'Preview');
  await page.getByLabel('New host').fill('new.example');
  await press(page, 'Change 2 links');
  await expect(page.getByRole('alert')).toContainText('nothing is replaced yet');
  await inspect(page, 'bulk-preview');
  await press(page, 'Change 2 links');
  await expect(page.getByText('Done, except for 1 link')).toBeVisible();
  await inspect(page, 'bulk-done');
  await follow(page, 'Back to the list');

  await choose('matching', 'disable');
  await press(page, 'Disable 303 links');
  await expect(page.getByText('303 changed.')).toBeVisible({ timeout: 60_000 });

  await follow(page, 'Tags');
  await inspect(page, 'tags');
  await follow(page, 'Rename table');
  await page.getByLabel('New name').fill('cards');
  await inspect(page, 'tag-rename');
  await press(page, 'Rename tag');
  await follow(page, 'Back to the list');
  await follow(page, 'cards');
  const download = page.waitForEvent('download');
  await choose('matching', 'export');
  const file = await readFile(await (await download).path(), 'utf8');
  expect(file.match(/https:..new.example.\w+/g)).toEqual([
    'https://new.example/wine',
    'https://new.example/menu',
  ]);
});

test('the bookmarklet opens the form for the page, even by way of signing in', async ({
  page,
  linnet,
  site,
}) => {
  await signIn(page, linnet.rootKey);
  await follow(page, 'Create link');
  await follow(page, 'Get the bookmarklet');
  await inspect(page, 'bookmarklet');
  const script =
    (await page.getByRole('link', { name: 'Shorten with Linnet' }).getAttribute('href')) ?? '';
  await press(page, 'Sign out');

  const html = encodeURIComponent('<title>Soup &amp; "bread"</title>');
  const address = `${site}/menu?html=${html}&utm_source=print#today`;
  await page.goto(address);
  const opened = page.context().waitForEvent('page');
  await page.evaluate(
    (href) => Object.assign(document.createElement('a'), { href }).click(),
    script,
  );
  const form = await opened;
  await form.getByLabel('Your key').fill(linnet.rootKey);
  await press(form, 'Sign in');
  await press(form, 'Create link');
  await expect(form.getByText('Your link is ready')).toBeVisible();
  expect((await linnet.api('GET', '/v1/links')).links).toMatchObject([
    { url: address, title: 'Soup & "bread"' },
  ]);
});

test('a page on a listed origin can call the API, and no other can', async ({ browser, site }) => {
  const linnet = await startLinnet(['--cors-origins', site]);
  const page = await browser.newPage();
  const shortenFrom = async (origin: string) => {
    await page.goto(origin);
    return page.evaluate(
      async ({ url, rootKey }) => {
        const headers = { Authorization: `Bearer ${rootKey}`, 'Content-Type': 'application/json' };
        const sent = fetch(`${url}/v1/links`, {
          method: 'POST',
          headers,
          body: '{"url": "example.com"}',
        });
        return sent.then(
          ({ status }) => status,
          () => 'refused',
        );
      },
      { url: linnet.url, rootKey: linnet.rootKey },
    );
  };
  try {
    expect(await shortenFrom(site)).toBe(201);
    expect(await shortenFrom(site.replace('localhost', '127.0.0.1'))).toBe('refused');
  } finally {
    await linnet.stop();
  }
});
