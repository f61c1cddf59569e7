import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

export default defineConfig(
  js.configs.recommended,
  { files: ['**/*.ts'], extends: [typescript.configs.strict] },
  // For the dashboard's own scripts, whose names tsc checks, and the benchmarks' Node handler.
  { files: ['*.js'], rules: { 'no-undef': 'off' } },
);
