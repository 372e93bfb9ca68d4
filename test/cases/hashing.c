/* Time in hand-written assembly whose frame is described by a DWARF expression.
 * Build: gcc -O2 -pg hashing.c -larcprof -lcrypto -o app
 * Right: hash_all has a total of about 100%. */
#include "spin.h"

#include <openssl/evp.h>

static unsigned char data[1 << 20], digest[64];

KEEP void hash_all(void)
{
    for (int i = 0; i < 300; i++)
        EVP_Digest(data, sizeof data, digest, 0, EVP_sha512(), 0);
}

int main(void)
{
    hash_all();
}
