/* What compiled code needs where there is no C library. */
int _fltused;

void* memcpy(void* to, const void* from, __SIZE_TYPE__ size) {
    while (size-- > 0) ((volatile char*)to)[size] = ((const char*)from)[size];
    return to;
}
