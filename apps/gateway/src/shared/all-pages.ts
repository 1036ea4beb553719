import type { Page, PageQuery } from '#contracts/messages/projector';

export async function allPages<Item>(read: (query: PageQuery) => Promise<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  for (let from: number | null = 0; from !== null;) {
    const page: Page<Item> = await read({ from });
    items.push(...page.items);
    from = page.next;
  }
  return items;
}
