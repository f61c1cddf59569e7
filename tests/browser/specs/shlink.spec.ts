// Shlink's own client library, against Linnet. It calls every method that the library has.

import { ShlinkApiClient } from '@shlinkio/shlink-js-sdk';
import { FetchHttpClient } from '@shlinkio/shlink-js-sdk/fetch';
import { counted, expect, test } from '../support/test.ts';

test.use({ flags: ['--compat', 'shlink'] });

const problem = (type: string, status: number) => ({
  type: `https://shlink.io/api/error/${type}`,
  status,
});

test('each method works, or is refused with a reason', async ({ linnet, page, site }) => {
  const client = (apiKey: string) =>
    new ShlinkApiClient(new FetchHttpClient(), { baseUrl: linnet.url, apiKey });
  const { key } = await linnet.api('POST', '/v1/keys', { role: 'admin' });
  await linnet.api('POST', '/v1/domains', { host: 'go.example', skip_verification: true });
  const called = new Set<string | symbol>();
  const shlink = new Proxy(client(key), {
    get: (target, name) => (called.add(name), Reflect.get(target, name).bind(target)),
  });

  expect(await shlink.health()).toMatchObject({ status: 'pass' });
  await expect(client('wrong').listTags()).rejects.toMatchObject(problem('invalid-api-key', 401));

  const asked = { longUrl: `${site}/menu`, customSlug: 'menu', tags: ['print'], title: 'Menu' };
  const menu = await shlink.createShortUrl(asked);
  expect(menu).toMatchObject({ shortUrl: `${linnet.url}/menu`, title: 'Menu', domain: null });
  await expect(shlink.createShortUrl(asked)).rejects.toMatchObject(problem('non-unique-slug', 400));
  expect(await shlink.createShortUrl({ ...asked, findIfExists: true })).toEqual(menu);
  expect(await shlink.createShortUrl({ longUrl: asked.longUrl, findIfExists: true })).toEqual(menu);
  await expect(shlink.createShortUrl({ longUrl: 'javascript:1' })).rejects.toMatchObject({
    ...problem('invalid-data', 400),
    invalidElements: ['longUrl'],
  });
  const branded = await shlink.createShortUrl({
    longUrl: site,
    domain: 'go.example',
    tags: ['web'],
  });
  expect(await shlink.getShortUrl(branded)).toEqual(branded);
  const listed = await shlink.listShortUrls({
    tags: ['web'],
    orderBy: { field: 'visits', dir: 'DESC' },
  });
  expect(listed).toMatchObject({ data: [branded], pagination: { totalItems: 1 } });

  const edit = { longUrl: `${site}/new`, title: null, maxVisits: 9 };
  expect(await shlink.updateShortUrl(menu, edit)).toMatchObject({
    title: null,
    meta: { maxVisits: 9 },
  });
  const rule = {
    longUrl: `${site}/english`,
    conditions: [{ type: 'language' as const, matchKey: null, matchValue: 'en' }],
  };
  const rules = await shlink.setShortUrlRedirectRules(menu, { redirectRules: [rule] });
  expect(rules).toEqual({
    defaultLongUrl: edit.longUrl,
    redirectRules: [{ ...rule, priority: 1 }],
  });
  expect(await shlink.getShortUrlRedirectRules(menu)).toEqual(rules);
  await page.goto('/menu?from=poster');
  await expect(page.getByRole('heading')).toHaveText('Arrived at /english?from=poster');

  await counted(linnet, 'menu', 1);
  const one = { total: 1, nonBots: 1, bots: 0 };
  const visits = await shlink.getShortUrlVisits(menu, {
    excludeBots: true,
    itemsPerPage: 5000,
    page: 1,
  });
  expect(visits).toMatchObject({ data: [{ potentialBot: false, visitedUrl: menu.shortUrl }] });
  expect((await shlink.getTagVisits('print')).data).toEqual(visits.data);
  expect((await shlink.getNonOrphanVisits()).data).toEqual(visits.data);
  expect((await shlink.getDomainVisits('DEFAULT')).data).toEqual(visits.data);
  expect((await shlink.getDomainVisits('go.example')).data).toEqual([]);
  expect((await shlink.getVisitsOverview()).nonOrphanVisits).toEqual(one);

  expect((await shlink.tagsStats()).data[0]).toEqual({
    tag: 'print',
    shortUrlsCount: 1,
    visitsSummary: one,
  });
  await expect(shlink.editTag({ oldName: 'print', newName: 'web' })).rejects.toMatchObject(
    problem('tag-conflict', 409),
  );
  await shlink.editTag({ oldName: 'print', newName: 'paper' });
  await shlink.deleteTags(['web']);
  expect((await shlink.listTags()).data).toEqual(['paper']);

  const redirects = {
    baseUrlRedirect: `${site}/`,
    regular404Redirect: `${site}/lost`,
    invalidShortUrlRedirect: `${site}/lost`,
  };
  expect(await shlink.editDomainRedirects({ domain: 'go.example', ...redirects })).toEqual(
    redirects,
  );
  expect((await shlink.listDomains()).data).toMatchObject([
    { domain: new URL(linnet.url).host, isDefault: true },
    { domain: 'go.example', isDefault: false, redirects },
  ]);

  const refusal = {
    ...problem('not-implemented', 501),
    detail: expect.stringContaining('Linnet keeps'),
  };
  await expect(shlink.getOrphanVisits()).rejects.toMatchObject(refusal);
  await expect(shlink.deleteOrphanVisits()).rejects.toMatchObject(refusal);
  await expect(shlink.deleteShortUrlVisits(menu)).rejects.toMatchObject(refusal);
  await expect(shlink.mercureInfo()).rejects.toMatchObject(problem('mercure-not-configured', 501));

  await shlink.deleteShortUrl(menu);
  await expect(shlink.getShortUrl(menu)).rejects.toMatchObject(problem('short-url-not-found', 404));
  expect((await linnet.api('GET', '/v1/links/menu/info')).status).toBe('disabled');

  const methods = Object.getOwnPropertyNames(ShlinkApiClient.prototype);
  expect(methods.filter((name) => !called.has(name))).toEqual(['constructor']);
});

test('a web client on another origin can call it', async ({ linnet, page, site }) => {
  await linnet.api('POST', '/v1/links', { url: site, alias: 'menu' });
  await page.goto(site);
  const title = await page.evaluate(
    async ({ url, rootKey }) => {
      const headers = { 'X-Api-Key': rootKey, 'Content-Type': 'application/json' };
      const reply = await fetch(`${url}/rest/v3/short-urls/menu`, {
        method: 'PATCH',
        headers,
        body: '{"title": "Menu"}',
      });
      return (await reply.json()).title;
    },
    { url: linnet.url, rootKey: linnet.rootKey },
  );
  expect(title).toBe('Menu');
});
