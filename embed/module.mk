# The reader of the table that cloison-ld embeds. Link it with -lelf.
EMBED_OBJECTS := $(call hosted,embed/reader.c)
