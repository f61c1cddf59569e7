import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test as base, expect, type Page } from '@playwright/test';
import { startLinnet, type Linnet } from './linnet.ts';

export { expect };

interface Fixtures {
  flags: string[];
  /** Only the emulator takes clicks of the past, so a test asks for it by the tag `@emulated`. */
  linnet: Linnet;
  /** Another site, on loopback. It shows `?html=`, or else the address that it was asked for. */
  site: string;
}

export const test = base.extend<Fixtures>({
  flags: [[], { option: true }],

  linnet: async ({ flags }, use, { tags }) => {
    const linnet = await startLinnet(flags, tags.includes('@emulated'));
    await use(linnet);
    await linnet.stop();
  },

  baseURL: ({ linnet }, use) => use(linnet.url),

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern
  site: async ({}, use) => {
    const server = createServer(({ url = '/' }, response) => {
      const html = new URL(url, 'http://localhost').searchParams.get('html');
      response.setHeader('content-type', 'text/html');
      response.end(`<link rel="icon" href="data:,">${html ?? `<h1>Arrived at ${url}</h1>`}`);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await use(`http://localhost:${(server.address() as AddressInfo).port}`);
    server.close().closeAllConnections();
  },

  /** Every test fails on a console error, a dialog, or a request that leaves loopback. */
  page: async ({ page }, use) => {
    const faults: string[] = [];
    const pagesAsked = new Set<string>();
    page.on('request', (request) => {
      const { hostname } = new URL(request.url());
      if (!['127.0.0.1', 'localhost'].includes(hostname)) faults.push(request.url());
      if (request.isNavigationRequest()) pagesAsked.add(request.url());
    });
    page.on('console', (message) => {
      // Chromium logs the status of a page that rightly says 400 or 410.
      const isOwnStatus =
        /status of 4\d\d/.test(message.text()) && pagesAsked.has(message.location().url);
      if (message.type() === 'error' && !isOwnStatus) faults.push(message.text());
    });
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => {
      faults.push(`dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

export async function signIn(page: Page, key: string) {
  await page.goto('/app/sign-in');
  await page.getByLabel('Your key').fill(key);
  await press(page, 'Sign in');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Links');
}

export async function press(page: Page, name: string) {
  await page.getByRole('button', { name, exact: true }).click();
}

export async function follow(page: Page, name: string) {
  await page.getByRole('link', { name, exact: true }).click();
}

/** Waits until a link has this many clicks in all. */
export async function counted(linnet: Linnet, code: string, clicks: number) {
  const total = async () => (await linnet.api('GET', `/v1/links/${code}/info`)).clicks;
  await expect.poll(total, { timeout: 60_000 }).toBe(clicks);
}
