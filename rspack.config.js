import { posix } from 'node:path';
import { SourceMapDevToolPlugin, SwcJsMinimizerRspackPlugin } from '@rspack/core';

/** Node's own modules, of which the defaults may not know all, and packages that read files beside their own. */
const UNBUNDLED = /^(node:|onnxruntime-node|dictionary-en|@grpc\/grpc-js)/;
/** Prisma's migrator is large and seldom loaded, so bundling it would only slow the build. */
const MIGRATOR = /migrate-thread\.ts$/;
/** So are the command's packages, but for those that every run of it loads. */
const SELDOM_IN_COMMAND = /^(?!\.|#|@app\/|(commander|env-paths|string-width|tldts|wrap-ansi|zod)$)/;

/**
 * Each app gets the packages that it starts with as one file, which loads in half the time and
 * takes less memory. It keeps its names and loses only space and comments. Our own code stays readable, in main.js.
 */
const PACKAGES = 'packages.js';

/** Adjusts the Nest CLI's defaults, which it passes in once for each app. */
export default function configure(defaults) {
  const { entry, externals, module, optimization, output, plugins } = defaults;
  const [typescript] = module.rules;
  // Older targets rewrite class fields and private members, which then differ from what the tests ran.
  typescript.use[0].options.jsc.target = 'es2024';
  const besideMain = (name) => posix.join(posix.dirname(output.filename), name);
  const isCommand = output.filename.includes('/cli/');
  const isSeldomLoaded = (request, issuer) =>
    MIGRATOR.test(issuer) ||
    (isCommand && issuer && !issuer.includes('node_modules') && SELDOM_IN_COMMAND.test(request));
  return {
    entry: isCommand ? entry : ['./libs/database/src/plain-validators.ts', entry],
    externals: [
      ({ request, dependencyType, contextInfo: { issuer } }, done) => {
        const isOutside =
          dependencyType === 'esm' && (UNBUNDLED.test(request) || isSeldomLoaded(request, issuer));
        done(null, isOutside ? `module ${request}` : undefined);
      },
      ...externals,
    ],
    // A library's index only re-exports, so an import loads the file that it names and not the whole library.
    // That keeps Nest, Prisma and pg out of the commands that have no use for them.
    module: {
      ...module,
      rules: [...module.rules, { test: /libs\/[^/]+\/src\/index\.ts$/, sideEffects: false }],
    },
    optimization: {
      ...optimization,
      // One scope for all modules turns calls between them from getter lookups into plain calls.
      concatenateModules: true,
      sideEffects: 'flag',
      usedExports: true,
      splitChunks: {
        cacheGroups: {
          packages: { test: /node_modules/, chunks: 'initial', filename: besideMain(PACKAGES) },
        },
      },
      minimize: true,
      minimizer: [
        new SwcJsMinimizerRspackPlugin({
          test: besideMain(PACKAGES),
          // Licence notices go to a file beside it.
          extractComments: true,
          // One character beyond Latin-1 would have V8 keep the whole file at two bytes for each.
          minimizerOptions: { compress: false, mangle: false, format: { asciiOnly: true } },
        }),
      ],
    },
    // Lazily loaded chunks stay beside main.js, so `import.meta.dirname` is the same in all of an app.
    output: {
      ...output,
      chunkFilename: besideMain('[id].js'),
      assetModuleFilename: besideMain('assets/[name][ext]'),
    },
    devtool: false,
    plugins: [
      // Types are checked by `npm run typecheck`; doing it here too would slow every first start.
      ...plugins.filter((plugin) => plugin.constructor.name !== 'ForkTsCheckerWebpackPlugin'),
      new SourceMapDevToolPlugin({ filename: '[file].map', exclude: besideMain(PACKAGES) }),
    ],
  };
}
