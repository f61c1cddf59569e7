import { existsSync } from 'node:fs';
import { join } from 'node:path';

import { Stack, Token, Validations } from 'aws-cdk-lib';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import type { CfnFunction } from 'aws-cdk-lib/aws-sam';
import { type ISecret, Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { type ITopic, Topic } from 'aws-cdk-lib/aws-sns';
import { CfnInclude } from 'aws-cdk-lib/cloudformation-include';
import { Construct } from 'constructs';

import { parameterValues } from './parameters';
import type { LinnetProps } from './props';

export type { LinnetProps };

const FUNCTIONS = ['Create', 'Redirect', 'Disable', 'Manage', 'Aggregate', 'Upkeep'];
const CONSTANT_CONDITION_RULES = ['W1001', 'W8003', 'W9053'];

/** Linnet, from the same template that SAM deploys. A stack can hold one. */
export class Linnet extends Construct {
  /** What short links begin with, and where the API is. */
  readonly baseUrl: string;
  /** Point the DNS records of your own domain names here. */
  readonly distributionDomainName: string;
  readonly rootKey: ISecret;
  readonly alarmTopic: ITopic;

  constructor(scope: Construct, id: string, props: LinnetProps) {
    super(scope, id);
    if (!existsSync(join(props.bundle, 'functions', 'redirect.zip'))) {
      throw new Error(`${props.bundle} is not an unpacked Linnet bundle; infra/bundle builds one`);
    }
    const templateFile = join(props.bundle, 'template.yaml');
    const parameters = parameterValues(templateFile, props);
    const template = new CfnInclude(this, 'Template', { templateFile, parameters });
    for (const rule of CONSTANT_CONDITION_RULES) {
      Validations.of(Stack.of(this)).acknowledge({
        id: `CloudFormation-Validate::${rule}`,
        reason: "Linnet's conditions are constant once its parameters are filled in",
      });
    }

    for (const name of FUNCTIONS) {
      const path = join(props.bundle, 'functions', `${name.toLowerCase()}.zip`);
      const code = new Asset(this, `${name}Code`, { path });
      const resource = template.getResource(`${name}Function`) as CfnFunction;
      resource.codeUri = { bucket: code.s3BucketName, key: code.s3ObjectKey };
    }

    const output = (name: string): string => Token.asString(template.getOutput(name).value);
    this.baseUrl = output('BaseUrl');
    this.distributionDomainName = output('DistributionDomainName');
    this.rootKey = Secret.fromSecretCompleteArn(this, 'RootKey', output('RootKeyArn'));
    this.alarmTopic = Topic.fromTopicArn(this, 'AlarmTopic', output('AlarmTopicArn'));
  }
}
