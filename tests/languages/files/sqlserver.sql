USE [master]
GO
CREATE DATABASE [Shop] CONTAINMENT = NONE ON  PRIMARY 
( NAME = N'Shop', FILENAME = N'C:\Data\' , SIZE = 8192KB )
GO
IF (1 = FULLTEXTSERVICEPROPERTY('IsFullTextInstalled'))
begin
EXEC [Shop].[dbo].[sp_fulltext_database] @action = 'enable'
end
GO
ALTER DATABASE [Shop] SET ANSI_NULL_DEFAULT OFF 
GO
CREATE TYPE [dbo].[Phone] FROM [nvarchar](25) NULL
GO
CREATE TYPE [dbo].[TT] AS TABLE([a] int)
GO
CREATE XML SCHEMA COLLECTION [x] AS N'<a/>'
GO
/****** Object:  Table [dbo].[Kunde]    Script Date: 1/1/2020 ******/
SET ANSI_NULLS ON
GO
CREATE TABLE [dbo].[Kunde](
	[Id] [int] IDENTITY(1,1) NOT FOR REPLICATION NOT NULL,
	[Größe [cm]]] [nvarchar](max) COLLATE SQL_Latin1_General_CP1_CI_AS SPARSE NULL,
	[2020] [decimal](18, 2) NULL CONSTRAINT [DF] DEFAULT ((0)),
	[Tel] [dbo].[Phone] NULL,
	[Total]  AS (isnull([a]+[b],(0))) PERSISTED NOT NULL,
	[g] [uniqueidentifier] ROWGUIDCOL  NOT NULL DEFAULT NEWID(),
	[x] [xml](CONTENT [dbo].[x]) NULL,
	[m] [varchar](9) MASKED WITH (FUNCTION = 'default()') NULL,
	[From] [datetime2](7) GENERATED ALWAYS AS ROW START HIDDEN NOT NULL,
	[rv] [timestamp] NOT NULL,
 CONSTRAINT [PK_K] PRIMARY KEY CLUSTERED 
(
	[Id] ASC
)WITH (PAD_INDEX = OFF) ON [PRIMARY],
	PERIOD FOR SYSTEM_TIME ([From], [To]), INDEX ix NONCLUSTERED ([g]),
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
GO
IF OBJECT_ID('Sales.Kunde') IS NULL CREATE TABLE Sales.Kunde (id int identity primary key, n money, d date)
INSERT Sales.Kunde VALUES ($12.50, CONVERT(date, '2020-01-02', 120))
SET IDENTITY_INSERT [dbo].[Kunde] ON 

INSERT [dbo].[Kunde] ([Id], [Größe [cm]]], [2020], [From]) VALUES (1, N'C:\', CAST(12.50 AS Decimal(18, 2)), CAST(N'2020-01-01T00:00:00.000' AS DateTime))
INSERT [dbo].[Kunde] ([Id], [Größe [cm]]], [2020], [From]) VALUES (2, N'a
GO
b', NULL, CAST(0x00009 AS DateTime))
SET IDENTITY_INSERT [dbo].[Kunde] OFF
GO
ALTER TABLE [dbo].[Kunde] ADD  CONSTRAINT [DF_x]  DEFAULT (getdate()) FOR [From]
ALTER TABLE [dbo].[Kunde] ADD  DEFAULT 0 FOR [From]
GO
ALTER TABLE [dbo].[Kunde]  WITH CHECK ADD  CONSTRAINT [CK] CHECK  (([m]='F' OR [m]='M'))
GO
ALTER TABLE [dbo].[Kunde] CHECK CONSTRAINT [CK]
ALTER TABLE Sales.Kunde ADD p int NULL, q varchar(3) NOT NULL
ALTER TABLE Sales.Kunde ALTER COLUMN p bigint NOT NULL
GO
CREATE PROCEDURE p AS
SET NOCOUNT ON;
CREATE TABLE #t (a int);
CREATE TABLE inner_t (a int);
GO
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'Die Nummer' , @level0type=N'SCHEMA',@level0name=N'dbo', @level1type=N'TABLE',@level1name=N'Kunde', @level2type=N'COLUMN',@level2name=N'Id'
EXECUTE [sys].[sp_addextendedproperty] N'MS_Description', N'Sales', N'SCHEMA', [Sales], N'TABLE', [Kunde], NULL, NULL;
GO
