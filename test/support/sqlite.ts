import { DatabaseSync } from '@photostructure/sqlite';

/** Opens a database as another program would, with none of the journal's checks. */
export function openDatabase(file) {
  return new DatabaseSync(file, { timeout: 5_000 });
}

export function runSql(file, sql) {
  const database = openDatabase(file);
  try {
    database.exec(sql);
  } finally {
    database.close();
  }
}
