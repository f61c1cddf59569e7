// A made-up workspace with a month of varied clicks. They go in as CloudFront's would: as lines on the stream.

import type { Linnet } from './linnet.ts';
import { counted } from './test.ts';

const DAY = 86_400_000;
const inDays = (days: number) => new Date(Date.now() + days * DAY).toISOString();

const WEBKIT = 'AppleWebKit/605.1.15 (KHTML, like Gecko)';
const CHROME = 'AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0';
const IPHONE = `Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) ${WEBKIT}`;
const AGENTS = [
  `${IPHONE} Version/18.5 Mobile/15E148 Safari/604.1`,
  `Mozilla/5.0 (Linux; Android 15; K) ${CHROME} Mobile Safari/537.36`,
  `Mozilla/5.0 (Windows NT 10.0; Win64; x64) ${CHROME} Safari/537.36`,
  `Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) ${WEBKIT} Version/18.5 Safari/605.1.15`,
  `${IPHONE} Mobile/15E148 Instagram 390.0.0`,
  `Mozilla/5.0 (Windows NT 10.0; Win64; x64) ${CHROME} Safari/537.36 Edg/140.0.0.0`,
  'Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0',
  `Mozilla/5.0 (iPad; CPU OS 18_5 like Mac OS X) ${WEBKIT} Version/18.5 Mobile/15E148 Safari/604.1`,
];
const BOT = 'Slackbot-LinkExpanding 1.0';
const COUNTRIES = 'US DE GB FR NL JP BR IN CA ES SE AU'.split(' ');
const REFERRERS = ['-', ...'news social mail search video forum blog wiki'.split(' ')];

/** Each with its clicks on a usual day. The busiest is last. */
const LINKS: [number, { alias: string } & Record<string, unknown>][] = [
  [0, { alias: 'old-prices', url: 'shop.example/prices.pdf', disabled: true }],
  [2, { alias: '地図', url: 'maps.example/tokyo-store', title: '東京店の地図', tags: ['print'] }],
  [4, { alias: 'jobs', url: 'careers.example/open-roles' }],
  [6, { alias: 'survey', url: 'forms.example/s/2291', title: 'Customer survey', ttl_days: 9 }],
  [0, { alias: 'summer', url: 'shop.example/summer', title: 'Preview', starts_at: inDays(20) }],
  [9, { alias: 'webinar', url: 'events.example/roasting', tags: ['email'], ttl_days: 3 }],
  [14, { alias: 'menu', url: 'cafe.example/menu.pdf', title: 'Table cards', tags: ['print'] }],
  [
    25,
    {
      alias: 'get-app',
      url: 'app.example',
      title: 'App download',
      tags: ['print', 'social'],
      rules: [
        { devices: ['ios'], url: 'apps.example/ios' },
        { devices: ['android'], countries: ['DE', 'AT'], url: 'apps.example/android/de' },
      ],
    },
  ],
  [
    110,
    {
      alias: 'spring',
      url: 'shop.example/spring?utm_source=newsletter&utm_medium=email',
      title: 'Spring',
      tags: ['email', 'spring'],
      variants: ['photo', 'video'].map((name, index) => ({
        name,
        url: `shop.example/spring/${name}?utm_source=newsletter&utm_medium=email&utm_campaign=spring-sale`,
        weight: 60 - 20 * index,
      })),
    },
  ],
];

export async function seedMonth(linnet: Linnet) {
  let state = 1;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  const favouring = <T>(choices: T[], luck: number) =>
    choices[Math.floor(luck ** 2.2 * choices.length)];
  const now = Date.now();

  for (const [index, [usual, link]] of LINKS.entries()) {
    const { id } = await linnet.api('POST', '/v1/links', { ...link, editable: true });
    await backdate(linnet, link.alias, id, now - (70 - 4 * index) * DAY);
    const lines: string[] = [];
    for (let age = 29; age >= 0; age--) {
      const buzz = age <= 11 ? 2.2 * 0.62 ** (11 - age) : 0;
      const level = 0.7 + (29 - age) / 45 + 0.16 * Math.sin(age * 0.9) + buzz + 0.15 * random();
      for (let count = Math.round(usual * level); count > 0; count--) {
        const visitor = Math.floor(random() * usual * level * 1.3) + 90 * age;
        const referrer = favouring(REFERRERS, random());
        const sinceMidnight = age ? DAY : now % DAY;
        const query = link.alias === 'menu' && count % 3 ? '?qr=1' : '';
        const columns = [
          ((now - (now % DAY) - age * DAY + random() * sinceMidnight) / 1000).toFixed(3),
          `10.0.${visitor >> 8}.${visitor & 255}`,
          ...['302', 'GET', 'localhost', `/${encodeURI(link.alias)}${query}`, '-'],
          encodeURI(random() < 0.08 ? BOT : favouring(AGENTS, (visitor * 0.618) % 1)),
          referrer === '-' ? '-' : `https://${referrer}.example/`,
          'Hit',
          favouring(COUNTRIES, (visitor * 0.414) % 1),
          link.variants ? (random() < 0.6 ? 'photo' : 'video') : '-',
        ];
        lines.push(`${columns.join('\t')}\n`);
      }
    }
    for (let start = 0; start < lines.length; start += 1000) {
      const Data = btoa(lines.slice(start, start + 1000).join(''));
      const record = { StreamName: 'linnet-clicks', PartitionKey: 'month', Data };
      await linnet.aws('Kinesis_20131202.PutRecord', record);
    }
    await counted(linnet, link.alias, lines.filter((line) => !line.includes('Slackbot')).length);
  }
  await seedAdministration(linnet);
}

/** A click counts only for a link that is older. */
async function backdate(linnet: Linnet, code: string, id: string, time: number) {
  await linnet.aws('DynamoDB_20120810.UpdateItem', {
    TableName: 'linnet-links',
    Key: { pk: { S: `link#@#${code}` }, sk: { S: 'link' } },
    UpdateExpression: 'SET created_at = :time, stored_at = :time, list_sk = :position',
    ExpressionAttributeValues: {
      ':time': { N: `${time}` },
      ':position': { S: `${time}`.padStart(15, '0') + id },
    },
  });
}

async function seedAdministration({ api }: Linnet) {
  const { key } = await api('POST', '/v1/keys', { role: 'write', name: 'Marketing' });
  await api('POST', '/v1/keys', { role: 'read', name: 'Reporting' });
  await api('POST', '/v1/keys', { role: 'admin', name: 'Support lead', workspace: 'support' });
  await api('PATCH', '/v1/links/spring', { title: 'Spring sale' }, key);
  await api('PATCH', '/v1/links/spring', { ttl_days: 40 }, key);

  await api('POST', '/v1/domains', { host: 'go.shop.example', skip_verification: true });
  await api('POST', '/v1/domains', { host: 'links.cafe.example' });
  await api('POST', '/v1/denylist', { hosts: ['malware.example', 'phishing.example'] });
  const { short_url } = await api('POST', '/v1/links', { url: 'prizes.example/claim' }, '');
  await api('POST', '/v1/abuse-reports', { short_url, reason: 'It asks for my card number.' }, '');
}
