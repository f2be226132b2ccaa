create or replace database D;
create or replace schema A;
create or replace TRANSIENT TABLE T cluster by (ID, X)(
	ID NUMBER(38,0) NOT NULL autoincrement start 1 increment 1 noorder COMMENT 'It\'s id',
	X VARCHAR(16777216) COLLATE 'en-ci' WITH MASKING POLICY D.A.P WITH TAG (A.B='x'),
	TS TIMESTAMP_NTZ(9) DEFAULT CURRENT_TIMESTAMP(), // isn't
	V VARIANT, AR ARRAY, N NUMBER(38,0) DEFAULT D.A.SEQ.NEXTVAL NOT NULL,
	unique (X), constraint PK primary key (ID) rely
)COMMENT='Tbl'
;
CREATE OR REPLACE PROCEDURE "P"() RETURNS VARCHAR LANGUAGE SQL EXECUTE AS OWNER AS 'begin create table z (a int); return ''x''; end';
CREATE OR REPLACE FILE FORMAT F ESCAPE = '\\';
create or replace schema B;
create or replace TABLE T (A DATE);
create or replace dynamic table DT(A, B) target_lag = '1 minute' as select 1, 2;
create or replace view V(A COMMENT 'x') as select 1;
COPY INTO T FROM @stage;
