import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/', '.wick/', 'tests/e2e/import_samples/'] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'max-len': ['error', { code: 100 }],
      'no-eval': 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: ['{codecs,runner,tests}/**/*.{js,cjs}'],
    languageOptions: { sourceType: 'commonjs', globals: globals.node },
  },
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
  {
    // Browsers refuse modules from file://, so these are plain scripts that share one scope.
    // tsc sees them together, and it is what checks the names they take from each other.
    files: ['reports/dashboard/web/**/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: {
      'no-undef': 'off',
      'no-unused-vars': ['error', { vars: 'local' }],
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
          property,
          message: 'Names and subjects must stay text: build elements with html() or svg().',
        })),
      ],
    },
  },
];
