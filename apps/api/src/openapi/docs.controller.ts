import { readFile } from 'node:fs/promises';
import { findPackageJSON } from 'node:module';
import { dirname, join } from 'node:path';
import { Controller, Get, Header, NotFoundException, Param, Res } from '@nestjs/common';
import type { NodeResponse } from '@nestjs/platform-node';
import { Access } from '../http/access.guard.js';

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Rollcall API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/docs/swagger-ui.css">
<main id="api"><noscript>This page needs scripts. The same is in <a href="/openapi.json">openapi.json</a>.</noscript></main>
<script src="/docs/swagger-ui-bundle.js"></script>
<script src="/docs/start.js"></script>
</html>
`;

/** With no `validatorUrl`, Swagger UI would show a badge from its makers' site. */
const START =
  "SwaggerUIBundle({ url: '/openapi.json', dom_id: '#api', deepLinking: true, validatorUrl: null });\n";

const ASSET_TYPES = new Map([
  ['swagger-ui.css', 'text/css'],
  ['swagger-ui-bundle.js', 'text/javascript'],
  ['start.js', 'text/javascript'],
]);

/** Swagger UI over our OpenAPI document, from the installed package. */
@Controller('docs')
export class DocsController {
  @Get()
  @Header('content-type', 'text/html; charset=utf-8')
  @Header('content-security-policy', POLICY)
  @Access('read')
  page(): string {
    return PAGE;
  }

  @Get(':file')
  @Access('read')
  async asset(@Param('file') file: string, @Res() response: NodeResponse): Promise<void> {
    const type = ASSET_TYPES.get(file);
    if (!type) throw new NotFoundException();
    const folder = dirname(findPackageJSON('swagger-ui-dist', join(import.meta.dirname, '/'))!);
    const content = file === 'start.js' ? START : await readFile(join(folder, file));
    response.set('cache-control', 'private, max-age=3600').type(`${type}; charset=utf-8`).send(content);
  }
}
