import { execSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { defineConfig, devices } from '@playwright/test';

export default defineConfig({
  timeout: 300_000,
  expect: { timeout: 30_000 },
  workers: 2,
  fullyParallel: true,
  forbidOnly: true,
  reporter: 'list',
  outputDir: process.env.LINNET_TEST_OUTPUT ?? `${tmpdir()}/linnet-browser-tests`,
  use: {
    // Its user agent is a person's. Headless Chromium's own would be counted as a bot.
    ...devices['Desktop Chrome'],
    timezoneId: 'Europe/Berlin',
    actionTimeout: 15_000,
    permissions: ['clipboard-read', 'clipboard-write'],
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execSync('command -v chromium').toString().trim(),
      // So that no test can reach a link's target, or anything else off this machine.
      args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'],
    },
  },
});
