import { Module } from '@nestjs/common';
import { SharedModule } from '../shared/shared.module.js';
import { NoticesController } from './notices.controller.js';
import { PromptsController } from './prompts.controller.js';
import { RememberedController } from './remembered.controller.js';

@Module({ imports: [SharedModule], controllers: [PromptsController, NoticesController, RememberedController] })
export class PromptsModule {}
