import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import {
  FolderQuery,
  LedgerQuery,
  RecordingQuery,
  type RunnerHostApi,
  WorkplaceQuery,
} from '#contracts/messages/runner-host';
import { MachineQueries } from './machine-queries.js';

@Controller()
export class MachineQueriesController implements RunnerHostApi {
  constructor(private readonly queries: MachineQueries) {}

  @MessagePattern('describe')
  describe() {
    return this.queries.describe();
  }

  @MessagePattern('repositoryConfig')
  repositoryConfig(@Payload() query: FolderQuery) {
    return this.queries.repositoryConfig(query);
  }

  @MessagePattern('workplace')
  workplace(@Payload() query: WorkplaceQuery) {
    return this.queries.workplace(query);
  }

  @MessagePattern('recording')
  recording(@Payload() query: RecordingQuery) {
    return this.queries.recording(query);
  }

  @MessagePattern('ledger')
  ledger(@Payload() query: LedgerQuery) {
    return this.queries.ledger(query);
  }
}
