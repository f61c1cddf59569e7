import type { Duration } from 'aws-cdk-lib';
import type { ICertificate } from 'aws-cdk-lib/aws-certificatemanager';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';

/** The template's parameters, typed. What is left out takes the template's default. */
export interface LinnetProps {
  /** The folder of an unpacked release bundle. */
  readonly bundle: string;
  /** Whether anyone on the internet may make links without a key. */
  readonly anonymousCreation: boolean;
  /** Your own host names, with a certificate in us-east-1. New short links use the first. */
  readonly domain?: {
    readonly names: readonly [string, ...string[]];
    readonly certificate: ICertificate;
  };
  readonly alarmEmail?: string;
  /** `edge` caches redirects and counts from CloudFront's real-time log; `origin` caches none. */
  readonly clickSource?: 'edge' | 'origin';
  /** A shard takes 1,000 clicks a second. */
  readonly streamShards?: number | 'on-demand';
  readonly streamRetention?: Duration;
  readonly codeLength?: number;
  /** What key holders' links may lead to besides http and https, such as `mailto`. */
  readonly schemes?: string[];
  /** How long an expired random code answers 410 before it is deleted. */
  readonly keepExpired?: Duration;
  /** How long single clicks are kept. Totals are kept for good. */
  readonly archiveRetention?: Duration;
  /** How long known links are served while DynamoDB is down. */
  readonly outageGrace?: Duration;
  /** Anonymous creates, and abuse reports, a minute from one address. 0 is no limit. */
  readonly anonymousRateLimit?: number;
  /** Write requests a minute with one key. */
  readonly keyRateLimit?: number;
  /** The longest that a link made without a key may live. */
  readonly anonymousMaxLife?: Duration;
  /** Lambda concurrency that the redirect has to itself and cannot exceed. */
  readonly redirectConcurrency?: number;
  /** Cache misses a second. */
  readonly redirectRateLimit?: number;
  /** Requests a second on each API route. */
  readonly apiRateLimit?: number;
  /** A WAF web ACL with CloudFront scope. */
  readonly webAclArn?: string;
  readonly logRetention?: RetentionDays;
  /** Which of the two origin secrets CloudFront sends. Used for rotation. */
  readonly activeOriginSecret?: 'A' | 'B';
  /** Raise the idle one to replace that origin secret. */
  readonly originSecretARevision?: number;
  readonly originSecretBRevision?: number;
  /** Raise it to replace the root key. */
  readonly rootKeyRevision?: number;
  /** The name of a restored or retained table to use in place of a new one. */
  readonly existingLinksTable?: string;
  readonly existingSummariesTable?: string;
}
