-- MySQL dump 10.13
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!50503 SET NAMES utf8mb4 */;
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;
USE `shop`;
DROP TABLE IF EXISTS `order`;
CREATE TABLE `order` (
  `id` int(11) unsigned zerofill NOT NULL AUTO_INCREMENT COMMENT 'it\'s the id',
  `key` varchar(10) CHARACTER SET latin1 COLLATE latin1_bin NOT NULL DEFAULT '',
  index int,
  2fa tinyint(1) DEFAULT b'0', # second factor, isn't
  `at` timestamp(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
  `v` decimal(8,2) GENERATED ALWAYS AS ((`id` * 2)) VIRTUAL NOT NULL,
  `st` enum('a,b','it''s') NOT NULL,
  `pic` blob,
  `g` point NOT NULL /*!80003 SRID 4326 */,
  `c` char(1) charset binary,
  comment text,
  PRIMARY KEY (`id`,`key`(5)) USING BTREE,
  UNIQUE KEY `u` (`key`), KEY `date` (`at`), FULLTEXT KEY `f` (`comment`), SPATIAL KEY (g),
  CONSTRAINT `c1` CHECK ((`c` in (_utf8mb4'x',_utf8mb4'y'))) /*!80016 NOT ENFORCED */
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COMMENT='Orders';
LOCK TABLES `order` WRITE;
INSERT INTO `order` VALUES (1,'a\'b;',-3,1,'2020-01-01 00:00:00','a,b',_binary 'x\0',NULL,'x','l1\nl2'),(2,"é",1e3,0,NULL,'a,b',0xFF,NULL,'y','\\');
UNLOCK TABLES;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`%`*/ /*!50003 TRIGGER t BEFORE INSERT ON x FOR EACH ROW BEGIN insert into y values (1); END */;;
CREATE DEFINER=`root`@`localhost` PROCEDURE `p`() BEGIN CREATE TABLE no (a int); END ;;
DELIMITER ;
CREATE TABLE t2 (a int, b varchar(3), c int);
ALTER TABLE t2 ADD PRIMARY KEY (a), ADD KEY k (b), ADD `d` date NOT NULL AFTER b, DROP c, CHANGE b bb text COMMENT 'bb', AUTO_INCREMENT=3;
ALTER TABLE t2 MODIFY `a` bigint NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=7;
ALTER TABLE t2 ADD COLUMN IF NOT EXISTS a text, ROW_FORMAT=DYNAMIC;
REPLACE INTO t2 (a,bb) VALUE (1,'z') ON DUPLICATE KEY UPDATE a=VALUES(a), bb=1;
INSERT IGNORE INTO dataonly (x,y) VALUES (1,TRUE);
INSERT INTO dataonly SET y = false, x = 2;
