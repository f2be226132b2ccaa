CREATE TABLE customer (
  customer_id    INTEGER PRIMARY KEY,
  first_name     VARCHAR(60) NOT NULL,
  last_name      VARCHAR(60) NOT NULL,
  email          VARCHAR(200),
  phone          VARCHAR(30),
  birth_date     DATE,
  city           VARCHAR(80),
  postal_code    VARCHAR(12),
  joined_on      DATE,
  loyalty_tier   VARCHAR(10),
  credit_limit   DECIMAL(10, 2)
);
