/* The library whose function call.c times. */
void empty(void)
{
}
