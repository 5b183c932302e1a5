import { Controller, Get, Header } from '@nestjs/common';
import { type Call, SearchAgents } from '@app/operations';
import { stringifyResults } from '@app/search';
import { Serves } from '../http/serves.js';
import { RestCall } from './rest-call.js';

@Controller('v1/search')
export class SearchController {
  constructor(private readonly searchAgents: SearchAgents) {}

  @Get()
  @Serves(SearchAgents)
  @Header('content-type', 'application/json; charset=utf-8')
  async search(@RestCall() call: Call) {
    return stringifyResults(await this.searchAgents.run(call));
  }
}
