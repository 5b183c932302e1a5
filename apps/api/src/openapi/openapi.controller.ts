import { Controller, Get, Req, Res } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import type { NodeRequest, NodeResponse } from '@nestjs/platform-node';
import { Settings } from '@app/config';
import { Access } from '../http/access.guard.js';
import { sendCacheable } from '../http/cacheable.js';
import { publicUrlOf } from '../http/public-url.js';
import { documentOf } from './document.js';
import { routesOf } from './routes.js';

@Controller()
export class OpenApiController {
  /** Made when first asked for, which on most replicas is never. */
  private document?: object;

  constructor(
    private readonly settings: Settings,
    private readonly discovery: DiscoveryService,
  ) {}

  @Get('openapi.json')
  @Access('read')
  get(@Req() request: NodeRequest, @Res() response: NodeResponse): void {
    this.document ??= documentOf(routesOf(this.discovery), this.settings);
    const servers = [{ url: publicUrlOf(request, this.settings) }];
    sendCacheable(request, response, { ...this.document, servers }, 'private, no-cache');
  }
}
