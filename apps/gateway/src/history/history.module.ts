import { Module } from '@nestjs/common';
import { SharedModule } from '../shared/shared.module.js';
import { HistoryController } from './history.controller.js';

@Module({ imports: [SharedModule], controllers: [HistoryController] })
export class HistoryModule {}
