import { Module } from '@nestjs/common';
import { SharedModule } from '../shared/shared.module.js';
import { PromptsController } from './prompts.controller.js';
import { RememberedController } from './remembered.controller.js';

@Module({ imports: [SharedModule], controllers: [PromptsController, RememberedController] })
export class PromptsModule {}
