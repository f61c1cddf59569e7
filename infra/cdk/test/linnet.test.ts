import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { App, CfnOutput, CfnParameter, Duration, Fn, SecretValue, Stack } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { HostedZone } from 'aws-cdk-lib/aws-route53';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { parse } from 'yaml';

import {
  Linnet,
  type LinnetProps,
  LinnetLogDelivery,
  LinnetRegion,
  LinnetWebAcl,
} from '../lib/linnet';
import { fromProps } from '../lib/props';
import { fromRegionProps } from '../lib/region';

const source = (file: string) => join(__dirname, '..', '..', file);
const bundle = mkdtempSync(join(tmpdir(), 'linnet-bundle-'));
after(() => rmSync(bundle, { recursive: true }));
for (const file of ['template.yaml', 'region.yaml', 'web-acl.yaml', 'log-delivery.yaml']) {
  copyFileSync(source(file), join(bundle, file));
}
mkdirSync(join(bundle, 'functions'));
for (const name of [
  'create',
  'redirect',
  'disable',
  'manage',
  'aggregate',
  'upkeep',
  'deliver',
  'indexer',
]) {
  writeFileSync(join(bundle, 'functions', `${name}.zip`), name);
}

const home = {
  region: 'us-east-1',
  baseUrl: 'https://go.example',
  linksTable: 'links',
  limitsTable: 'limits',
  originSecretA: 'linnet-origin-a-1',
  originSecretB: 'linnet-origin-b-1',
};

function newStack(region?: string) {
  return new Stack(new App({ outdir: join(bundle, 'out') }), 'Test', { env: { region } });
}

function synthesise(props: (stack: Stack) => Partial<LinnetProps> = () => ({}), region?: string) {
  const stack = newStack(region);
  const linnet = new Linnet(stack, 'Linnet', { bundle, anonymousCreation: false, ...props(stack) });
  new CfnOutput(stack, 'Key', { value: linnet.rootKey.secretArn });
  return Template.fromStack(stack);
}

test('every parameter of the templates has a prop', () => {
  for (const [file, values] of [
    ['template.yaml', fromProps({ bundle, anonymousCreation: true })],
    ['region.yaml', fromRegionProps({ bundle, home })],
  ] as const) {
    const declared = parse(readFileSync(source(file), 'utf8'), { logLevel: 'error' }).Parameters;
    assert.deepEqual([...Object.keys(values), 'Architecture'].sort(), Object.keys(declared).sort());
  }
});

test('each function gets its own code, and no parameter is left open', () => {
  const template = synthesise();
  const functions = Object.values(template.findResources('AWS::Serverless::Function'));
  assert.equal(new Set(functions.map((each) => each.Properties.CodeUri.Key)).size, 8);
  assert.deepEqual(Object.keys(template.findParameters('*')), ['BootstrapVersion']);
  template.hasOutput('Key', { Value: { 'Fn::GetAtt': 'RootKey.Id' } });
  template.hasResource('AWS::DynamoDB::GlobalTable', { DeletionPolicy: 'RetainExceptOnCreate' });
});

test('props reach their resources, also when they come from other constructs', () => {
  const template = synthesise((stack) => ({
    anonymousCreation: true,
    streamRetention: Duration.days(2),
    domain: {
      names: ['go.example', 'old.example'],
      certificate: new Certificate(stack, 'Certificate', { domainName: 'go.example' }),
    },
  }));
  template.hasResourceProperties('AWS::Kinesis::Stream', { RetentionPeriodHours: 48 });
  template.hasResourceProperties('AWS::Serverless::Function', {
    Environment: { Variables: Match.objectLike({ LINNET_ANONYMOUS: 'on' }) },
  });
  const distribution = JSON.stringify(template.findResources('AWS::CloudFront::Distribution'));
  assert.match(distribution, /\["go.example","old.example"\]/);
  assert.match(distribution, /"MakesCertificate",\{"Ref":"Certificate"\},\{"Ref":"Certificate\w+"/);
  assert.match(JSON.stringify(template.findOutputs('BaseUrl')), /"https:\/\/","go.example"/);
});

test('each prop reaches the template', () => {
  const arn = 'arn:aws:acm:us-east-1:123456789012:certificate/1';
  const template = synthesise((stack) => ({
    domain: { names: ['go.example'], certificate: Certificate.fromCertificateArn(stack, 'C', arn) },
    alarmEmail: 'ops@example.com',
    clickSource: 'origin',
    streamShards: 'on-demand',
    streamRetention: Duration.days(2),
    codeLength: 9,
    keepExpired: Duration.days(30),
    archiveRetention: Duration.days(30),
    outageGrace: Duration.seconds(20),
    anonymousRateLimit: 10,
    keyRateLimit: 600,
    anonymousMaxLife: Duration.days(7),
    redirectConcurrency: 500,
    redirectRateLimit: 3000,
    apiRateLimit: 4000,
    webAclArn: 'arn:aws:wafv2:us-east-1:123456789012:global/webacl/linnet/1',
    logRetention: RetentionDays.ONE_WEEK,
    activeOriginSecret: 'B',
    originSecretARevision: 2,
    originSecretBRevision: 2,
    rootKeyRevision: 2,
    existingLinksTable: 'links',
    existingSummariesTable: 'summaries',
  }));
  template.hasResourceProperties('AWS::Kinesis::Stream', { RetentionPeriodHours: 48 });
});

test('a value out of range or a folder that is no bundle is refused', () => {
  assert.throws(() => synthesise(() => ({ codeLength: 3 })), /CodeLength must be .* from 4 to 32/);
  assert.throws(
    () => synthesise(() => ({ logRetention: RetentionDays.INFINITE })),
    /LogRetentionDays must be one of 1, 3/,
  );
  const elsewhere = (stack: Stack): Partial<LinnetProps> => {
    const arn = 'arn:aws:acm:eu-west-1:123456789012:certificate/1';
    const certificate = Certificate.fromCertificateArn(stack, 'Certificate', arn);
    return { domain: { names: ['go.example'], certificate } };
  };
  assert.throws(() => synthesise(elsewhere), /CertificateArn must match .*us-east-1/);
  assert.throws(() => synthesise(() => ({ bundle: __dirname })), /not an unpacked Linnet bundle/);
});

test('no condition or rule refers to what is known only during the deploy', () => {
  const template = synthesise((stack) => {
    const late = new Topic(stack, 'Late');
    return {
      webAclArn: new LinnetWebAcl(stack, 'Acl', { bundle }).arn,
      existingLinksTable: late.topicArn,
      existingSummariesTable: Fn.importValue('summaries'),
      alarmEmail: SecretValue.secretsManager('email').unsafeUnwrap(),
      redirectConcurrency: new CfnParameter(stack, 'Reserved', { type: 'Number' }).valueAsNumber,
      domain: {
        names: [`go.${late.topicName}`, 'old.example'],
        hostedZone: new HostedZone(stack, 'Zone', { zoneName: 'example' }),
      },
    };
  });
  const { Conditions, Rules } = template.toJSON();
  assert.deepEqual(Object.keys(Rules), ['CheckBootstrapVersion']);
  assert.doesNotMatch(
    JSON.stringify(Conditions),
    /GetAtt|ImportValue|resolve:|"Ref":"(?!Reserved|AWS::)/,
  );
  assert.deepEqual(Conditions.MakesLinksTable, { 'Fn::Equals': ['set', ''] });
  assert.match(JSON.stringify(Conditions.ReservesConcurrency), /"Ref":"Reserved"/);
  const distribution = JSON.stringify(template.findResources('AWS::CloudFront::Distribution'));
  assert.match(distribution, /"HasWebAcl",\{"Fn::GetAtt":"WebAcl.Arn"/);
});

test('what the rules of the template refuse is refused', () => {
  const zone = (stack: Stack) => HostedZone.fromHostedZoneId(stack, 'Zone', 'Z1');
  const replica = { replicaRegions: ['us-west-2'], replicaOrigin: 'origin.example' };
  const cases: [(stack: Stack) => Partial<LinnetProps>, RegExp][] = [
    [() => ({ domain: { names: ['go.example'] } }), /hostedZone or a certificate/],
    [(stack) => ({ domain: { names: ['go.example'], hostedZone: zone(stack) } }), /us-east-1/],
    [
      (stack) => ({ domain: { names: ['go.example'], hostedZone: zone(stack), hostedNames: 2 } }),
      /more than there are names/,
    ],
    [() => ({ replicaRegions: ['us-west-2', 'eu-west-1'] }), /own region/],
    [() => ({ ...replica, replicaRegions: [] }), /needs replicaRegions/],
    [() => ({ ...replica, clickSource: 'origin' }), /must not be origin/],
  ];
  for (const [props, message] of cases) {
    assert.throws(() => synthesise(props, 'eu-west-1'), message);
  }
  const distribution = synthesise(() => replica).findResources('AWS::CloudFront::Distribution');
  assert.match(JSON.stringify(distribution), /"DomainName":"origin.example"/);
});

test('a region has only the redirect, and knows its home', () => {
  const stack = newStack('us-west-2');
  new LinnetRegion(stack, 'Region', { bundle, home });
  const template = Template.fromStack(stack);
  template.resourceCountIs('AWS::Serverless::Function', 1);
  template.hasResourceProperties('AWS::Serverless::Function', {
    CodeUri: { Key: Match.stringLikeRegexp('zip$') },
    Environment: { Variables: Match.objectLike({ LINNET_HOME_REGION: 'us-east-1' }) },
  });
  const atHome = () => new LinnetRegion(newStack('us-east-1'), 'Region', { bundle, home });
  assert.throws(atHome, /not in the home region/);
});

test('with logs in another region, a stack in us-east-1 orders their delivery', () => {
  const app = new App({ outdir: join(bundle, 'out') });
  const [main, delivery] = ['eu-west-1', 'us-east-1'].map(
    (region) =>
      new Stack(app, region, {
        env: { account: '123456789012', region },
        crossRegionReferences: true,
      }),
  ) as [Stack, Stack];
  const { logTarget: target } = new Linnet(main, 'Linnet', {
    bundle,
    anonymousCreation: false,
    clickSource: 'logs',
  });
  assert.ok(target);
  new LinnetLogDelivery(delivery, 'Delivery', { bundle, target });
  assert.throws(
    () =>
      new LinnetLogDelivery(new Stack(app, 'Wrong', { env: { region: 'eu-west-1' } }), 'Delivery', {
        bundle,
        target,
      }),
    /us-east-1/,
  );

  const destination = Template.fromStack(delivery).findResources('AWS::Logs::DeliveryDestination');
  assert.match(JSON.stringify(destination), /RefLogBucket/);
  assert.deepEqual(Template.fromStack(main).toJSON().Conditions.UsesLogFiles, {
    'Fn::Equals': ['logs', 'logs'],
  });
});

function evaluate(expression: unknown): unknown {
  if (Array.isArray(expression)) return expression.map(evaluate);
  if (typeof expression !== 'object') return expression;
  const [[name, given]] = Object.entries(expression as object) as [[string, unknown]];
  const [first, second] = evaluate(given) as [string & number, string & string[]];
  const functions: Record<string, () => unknown> = {
    'Fn::Equals': () => first === second,
    'Fn::Join': () => second.join(first),
    'Fn::Split': () => second.split(first),
    'Fn::Select': () => second[first],
  };
  return functions[name]?.();
}

test('the conditions tell how many names there are', () => {
  for (const [names, expected] of [
    [['a'], [false, false]],
    [
      ['a', 'b'],
      [true, false],
    ],
    [
      ['a', 'b', 'c'],
      [true, true],
    ],
  ] as const) {
    const { Conditions } = synthesise((stack) => ({
      domain: { names, hostedZone: HostedZone.fromHostedZoneId(stack, 'Zone', 'Z1') },
    })).toJSON();
    assert.deepEqual([Conditions.HasSecondName, Conditions.HasThirdName].map(evaluate), expected);
  }
});
