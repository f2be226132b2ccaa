mkb_test(server mkb_server)
