const uint AMOUNT = 1;
