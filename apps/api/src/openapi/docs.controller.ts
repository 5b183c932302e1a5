import { readFile } from 'node:fs/promises';
import { findPackageJSON } from 'node:module';
import { dirname, join } from 'node:path';
import { Controller, Get, Header, NotFoundException, Param, Res } from '@nestjs/common';
import type { NodeResponse } from '@nestjs/platform-node';
import { Settings } from '@app/config';
import { Access } from '../http/access.guard.js';
import { basePathOf } from '../http/public-url.js';
import { ASSETS } from '../web/assets.controller.js';
import { html, type Html } from '../web/html.js';
import { Pages } from '../web/pages.js';

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
  "base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

const page = (account: Html) =>
  html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Rollcall API</title>
        <link rel="icon" href="${ASSETS.icon.path}" />
        <link rel="stylesheet" href="/docs/swagger-ui.css" />
        <link rel="stylesheet" href="${ASSETS.docsStylesheet.path}" />
      </head>
      <body>
        <header class="masthead">
          <a class="brand" href="/"
            ><img src="${ASSETS.icon.path}" alt="" width="22" height="22" />Rollcall</a
          >
          <a href="/">Back to search</a> ${account}
        </header>
        <main id="api">
          <noscript
            >This page needs scripts. The same is in <a href="/openapi.json">openapi.json</a>.</noscript
          >
        </main>
        <script src="/docs/swagger-ui-bundle.js"></script>
        <script src="/docs/start.js"></script>
      </body>
    </html>`;

/**
 * Requests from this page carry the browser's sign-in, so Swagger UI's "Logout" ends that too. With no `validatorUrl`,
 * it would show a badge from its makers' site.
 */
const startUnder = (basePath: string) => `const logout = (forgetKey) => (schemes) => {
  forgetKey(schemes);
  document.querySelector('#sign-out')?.submit();
};
document.documentElement.classList.toggle('dark-mode', matchMedia('(prefers-color-scheme: dark)').matches);
SwaggerUIBundle({
  url: ${JSON.stringify(`${basePath}/openapi.json`)},
  dom_id: '#api',
  deepLinking: true,
  validatorUrl: null,
  plugins: [() => ({ statePlugins: { auth: { wrapActions: { logout } } } })],
});
`;

const ASSET_TYPES = new Map([
  ['swagger-ui.css', 'text/css'],
  ['swagger-ui-bundle.js', 'text/javascript'],
  ['start.js', 'text/javascript'],
]);

/** Swagger UI over our OpenAPI document, from the installed package. */
@Controller('docs')
export class DocsController {
  private readonly basePath: string;

  constructor(
    settings: Settings,
    private readonly pages: Pages,
  ) {
    this.basePath = basePathOf(settings);
  }

  @Get()
  @Header('content-type', 'text/html; charset=utf-8')
  @Header('content-security-policy', POLICY)
  @Access('read')
  page(@Res() response: NodeResponse): void {
    this.pages.sendFramed(response, page);
  }

  @Get(':file')
  @Access('read')
  async asset(@Param('file') file: string, @Res() response: NodeResponse): Promise<void> {
    const type = ASSET_TYPES.get(file);
    if (!type) throw new NotFoundException();
    const folder = dirname(findPackageJSON('swagger-ui-dist', join(import.meta.dirname, '/'))!);
    const content = file === 'start.js' ? startUnder(this.basePath) : await readFile(join(folder, file));
    response.set('cache-control', 'private, max-age=3600').type(`${type}; charset=utf-8`).send(content);
  }
}
