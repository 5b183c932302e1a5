import { Controller, Get, NotFoundException, Param, Res } from '@nestjs/common';
import type { NodeResponse } from '@nestjs/platform-node';
import { Access } from '../http/access.guard.js';
import { ASSETS } from './assets.js';

@Controller('assets')
export class AssetsController {
  /** Public, since the page that asks for a key needs them too. They hold no data. */
  @Get(':file')
  @Access('public')
  asset(@Param('file') file: string, @Res() response: NodeResponse): void {
    const asset = Object.values(ASSETS).find(({ path }) => path === `/assets/${file}`);
    if (!asset) throw new NotFoundException();
    response.set('cache-control', 'public, max-age=31536000, immutable').type(asset.type).send(asset.content);
  }
}
