import { readFileSync } from 'node:fs';

import { Token } from 'aws-cdk-lib';
import { parse } from 'yaml';

import type { LinnetProps } from './props';

type ParameterValue = string | number | readonly string[] | undefined;

interface Declaration {
  readonly Type: string;
  readonly Default?: string | number;
  readonly MinValue?: number;
  readonly MaxValue?: number;
  readonly AllowedValues?: readonly (string | number)[];
  readonly AllowedPattern?: string;
}

/**
 * A value for every parameter of the template. One that stayed a parameter would keep its last
 * value when its prop is removed, because `cdk deploy` reuses parameters.
 */
export function parameterValues(
  templateFile: string,
  props: LinnetProps,
): Record<string, ParameterValue> {
  const template = parse(readFileSync(templateFile, 'utf8'), { logLevel: 'error' });
  const chosen = fromProps(props);
  return Object.fromEntries(
    Object.entries<Declaration>(template.Parameters).map(([name, declaration]) => [
      name,
      checked(name, chosen[name], declaration) ?? defaultOf(declaration),
    ]),
  );
}

/** CloudFormation no longer checks a parameter that has been filled in. */
function checked(name: string, value: ParameterValue, declaration: Declaration): ParameterValue {
  if (value === undefined || typeof value === 'object' || Token.isUnresolved(value)) {
    return value;
  }
  const wanted = unmetConstraint(value, declaration);
  if (wanted) {
    throw new Error(`${name} must ${wanted}, not ${value}`);
  }
  return value;
}

function unmetConstraint(value: string | number, declaration: Declaration): string | undefined {
  const { MinValue = -Infinity, MaxValue = Infinity, AllowedValues, AllowedPattern } = declaration;
  if (AllowedValues && !AllowedValues.includes(value)) {
    return `be one of ${AllowedValues.join(', ')}`;
  }
  if (typeof value === 'string') {
    return AllowedPattern && !RegExp(AllowedPattern).test(value)
      ? `match ${AllowedPattern}`
      : undefined;
  }
  const isInRange = Number.isInteger(value) && value >= MinValue && value <= MaxValue;
  return isInRange ? undefined : `be a whole number from ${MinValue} to ${MaxValue}`;
}

function defaultOf({ Type, Default }: Declaration): ParameterValue {
  return Type === 'CommaDelimitedList' ? String(Default).split(',') : Default;
}

/** `Architecture` is not here: a bundle's template has the one it was built for. */
export function fromProps(props: LinnetProps): Record<string, ParameterValue> {
  const { streamShards } = props;
  return {
    AnonymousCreation: props.anonymousCreation ? 'on' : 'off',
    DomainNames: props.domain?.names,
    CertificateArn: props.domain?.certificate.certificateArn,
    AlarmEmail: props.alarmEmail,
    ClickSource: props.clickSource,
    StreamMode: streamShards === 'on-demand' ? 'ON_DEMAND' : undefined,
    StreamShards: streamShards === 'on-demand' ? undefined : streamShards,
    StreamRetentionHours: props.streamRetention?.toHours(),
    CodeLength: props.codeLength,
    Schemes: props.schemes,
    KeepExpiredDays: props.keepExpired?.toDays(),
    ArchiveDays: props.archiveRetention?.toDays(),
    OutageGraceSeconds: props.outageGrace?.toSeconds(),
    AnonymousRateLimit: props.anonymousRateLimit,
    KeyRateLimit: props.keyRateLimit,
    AnonymousMaxDays: props.anonymousMaxLife?.toDays(),
    RedirectConcurrency: props.redirectConcurrency,
    RedirectRateLimit: props.redirectRateLimit,
    ApiRateLimit: props.apiRateLimit,
    WebAclArn: props.webAclArn,
    LogRetentionDays: props.logRetention,
    ActiveOriginSecret: props.activeOriginSecret,
    OriginSecretARevision: props.originSecretARevision,
    OriginSecretBRevision: props.originSecretBRevision,
    RootKeyRevision: props.rootKeyRevision,
    ExistingLinksTable: props.existingLinksTable,
    ExistingSummariesTable: props.existingSummariesTable,
  };
}
