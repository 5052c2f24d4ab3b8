count: count.c
	$(CC) -o $@ $<
