/* The MPS2 AN385 board, cut down so that a firmware which outgrows its budget does not link. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 1M
  RAM : ORIGIN = 0x20000000, LENGTH = 192K
}
