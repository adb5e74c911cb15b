/* The library whose function call.c times. */
void empty(void)
{
}

long call_back(long (*callback)(long), long argument)
{
    return callback(argument) + 1;
}
