CREATE OR REPLACE TABLE `my-proj.ds.events`
(
  id INT64 NOT NULL OPTIONS(description="The \"id\""),
  tags ARRAY<STRING>,
  params ARRAY<STRUCT<key STRING OPTIONS(description="""k's"""), value STRUCT<s STRING NOT NULL, n NUMERIC(10, 2)>>> OPTIONS(description='P'),
  r RANGE<DATE>, `from` BYTES(3), g GEOGRAPHY,
  PRIMARY KEY (id) NOT ENFORCED
)
PARTITION BY DATE(_PARTITIONTIME) CLUSTER BY id
OPTIONS(labels=[("a", "b")], description="Events");
#legacy comment's
CREATE TABLE IF NOT EXISTS my-proj-12.ds.t2 (a STRING DEFAULT 'x');
CREATE TABLE proj.ds2.t2 (a STRING);
ALTER TABLE ds.t2 ALTER COLUMN a SET OPTIONS (description="A");
INSERT ds.events (id, tags, params) VALUES (1, ['a','b'], [STRUCT("k", STRUCT("s", 1))]);
