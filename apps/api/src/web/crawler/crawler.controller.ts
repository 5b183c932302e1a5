import { Controller, Get, Res } from '@nestjs/common';
import type { NodeResponse } from '@nestjs/platform-node';
import { Settings } from '@app/config';
import { Access } from '../../http/access.guard.js';
import { Pages } from '../pages.js';
import { crawlerPage } from './crawler.page.js';

/** The page that our User-Agent links to. */
@Controller('crawler')
export class CrawlerPageController {
  constructor(
    private readonly pages: Pages,
    private readonly settings: Settings,
  ) {}

  @Get()
  @Access('read')
  crawler(@Res() response: NodeResponse) {
    this.pages.send(response, crawlerPage(this.settings));
  }
}
