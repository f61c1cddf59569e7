import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { App, CfnOutput, Duration, Stack } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { parse } from 'yaml';

import { Linnet, type LinnetProps } from '../lib/linnet';
import { fromProps } from '../lib/parameters';

const source = join(__dirname, '..', '..', 'template.yaml');
const bundle = mkdtempSync(join(tmpdir(), 'linnet-bundle-'));
after(() => rmSync(bundle, { recursive: true }));
copyFileSync(source, join(bundle, 'template.yaml'));
mkdirSync(join(bundle, 'functions'));
for (const name of ['create', 'redirect', 'disable', 'manage', 'aggregate', 'upkeep']) {
  writeFileSync(join(bundle, 'functions', `${name}.zip`), name);
}

function synthesise(props: (stack: Stack) => Partial<LinnetProps> = () => ({})) {
  const stack = new Stack(new App({ outdir: join(bundle, 'out') }), 'Test');
  const linnet = new Linnet(stack, 'Linnet', { bundle, anonymousCreation: false, ...props(stack) });
  new CfnOutput(stack, 'Key', { value: linnet.rootKey.secretArn });
  return Template.fromStack(stack);
}

test('every parameter of the template has a prop', () => {
  const declared = parse(readFileSync(source, 'utf8'), { logLevel: 'error' }).Parameters;
  const props = Object.keys(fromProps({ bundle, anonymousCreation: true }));
  assert.deepEqual([...props, 'Architecture'].sort(), Object.keys(declared).sort());
});

test('each function gets its own code, and no parameter is left open', () => {
  const template = synthesise();
  const functions = Object.values(template.findResources('AWS::Serverless::Function'));
  assert.equal(new Set(functions.map((each) => each.Properties.CodeUri.Key)).size, 6);
  assert.deepEqual(Object.keys(template.findParameters('*')), ['BootstrapVersion']);
  template.hasOutput('Key', { Value: { 'Fn::GetAtt': 'RootKey.Id' } });
  template.hasResource('AWS::DynamoDB::GlobalTable', { DeletionPolicy: 'Retain' });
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
  assert.match(distribution, /"AcmCertificateArn":\{"Ref":"Certificate/);
  assert.match(JSON.stringify(template.findOutputs('BaseUrl')), /"https:\/\/","go.example"/);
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
