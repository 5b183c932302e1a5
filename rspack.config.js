import { posix } from 'node:path';

/** Adjusts the Nest CLI's defaults, which it passes in once for each app. */
export default function configure(defaults) {
  const { externals, module, optimization, output, plugins } = defaults;
  const [typescript] = module.rules;
  // Older targets rewrite class fields and private members, which then differ from what the tests ran.
  typescript.use[0].options.jsc.target = 'es2024';
  const besideMain = (name) => posix.join(posix.dirname(output.filename), name);
  return {
    // The defaults go by a list of built-in modules that may lack those that exist only under the prefix.
    externals: [
      ({ request }, done) => done(null, request.startsWith('node:') ? `module ${request}` : undefined),
      ...externals,
    ],
    // A library's index only re-exports, so an import loads the file that it names and not the whole library.
    // That keeps Nest, Prisma and pg out of the commands that have no use for them.
    module: {
      ...module,
      rules: [...module.rules, { test: /libs\/[^/]+\/src\/index\.ts$/, sideEffects: false }],
    },
    // One scope for all modules turns calls between them from getter lookups into plain calls.
    optimization: { ...optimization, concatenateModules: true, sideEffects: 'flag' },
    // Lazily loaded chunks stay beside main.js, so `import.meta.dirname` is the same in all of an app.
    output: {
      ...output,
      chunkFilename: besideMain('[id].js'),
      assetModuleFilename: besideMain('assets/[name][ext]'),
    },
    // Types are checked by `npm run typecheck`; doing it here too would slow every first start.
    plugins: plugins.filter((plugin) => plugin.constructor.name !== 'ForkTsCheckerWebpackPlugin'),
  };
}
