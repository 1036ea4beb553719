import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { type IndexApi, StatisticsQuery } from '#contracts/messages/projector';
import { ListRunsQuery, SearchActionsQuery, UsageQuery } from '#contracts/messages/search';
import { ThreadedIndex } from './threaded-index.js';

@Controller()
export class SearchController implements IndexApi {
  constructor(private readonly index: ThreadedIndex) {}

  @MessagePattern('searchActions')
  searchActions(@Payload() query: SearchActionsQuery) {
    return this.index.ask('searchActions', query);
  }

  @MessagePattern('searchRuns')
  searchRuns(@Payload() query: ListRunsQuery) {
    return this.index.ask('searchRuns', query);
  }

  @MessagePattern('usage')
  usage(@Payload() query: UsageQuery) {
    return this.index.ask('usage', query);
  }

  @MessagePattern('statistics')
  statistics(@Payload() query: StatisticsQuery) {
    return this.index.ask('statistics', query);
  }
}
