PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS 'book' (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  [Short Title]TEXT NOT NULL ON CONFLICT FAIL, -- As on the spine
  note,
  `state` TEXT CHECK (state IN ('in', 'out')),
  cover BLOB,
  loud TEXT AS (upper([Short Title]))
);
INSERT INTO book VALUES(1,'C:\',00501,'in',X'00FF');
INSERT OR REPLACE INTO book VALUES(2,'It''s',NULL,'out',NULL);
CREATE TABLE shelf (room TEXT, place INT);
CREATE TABLE new_shelf (room TEXT, number INT, PRIMARY KEY (room, number DESC)) WITHOUT ROWID;
DROP TABLE shelf;
ALTER TABLE new_shelf RENAME TO shelf;
ALTER TABLE shelf RENAME COLUMN number TO slot;
CREATE TRIGGER stock AFTER INSERT ON book BEGIN
  INSERT INTO shelf VALUES (CASE WHEN 1 THEN 'a' END, 1);
  INSERT INTO shelf VALUES ('never', 2);
END;
CREATE VIEW forever AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n;
CREATE VIRTUAL TABLE words USING fts5(body);
INSERT INTO shelf VALUES ('hall', 3);
COMMIT;
