import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { type NoticePassesApi, PassQuery } from '#contracts/messages/notice-passes';
import { PassStore } from './pass-store.js';

@Controller()
export class PassesController implements NoticePassesApi {
  constructor(private readonly passes: PassStore) {}

  @MessagePattern('readPass')
  readPass(@Payload() { pass }: PassQuery) {
    return this.passes.read(pass);
  }

  @MessagePattern('spendPass')
  spendPass(@Payload() { pass }: PassQuery) {
    return this.passes.spend(pass);
  }
}
