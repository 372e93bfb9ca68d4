! Finds the eigenvalues and the singular values of a matrix with LAPACK.
program lapack_main
  implicit none
  integer, parameter :: n = 60
  double precision :: a(n, n), b(n, n), left(n, n), right(n, n), re(n), im(n), work(100 * n)
  integer :: i, j, info
  a = reshape([((dble(mod(i * i * 31 + j * j * j * 17 + i * j, 101)), i = 1, n), j = 1, n)], [n, n])
  b = a
  call dgeev('V', 'V', n, a, n, re, im, left, n, right, n, work, size(work), info)
  print *, info, maxval(re)
  call dgesvd('A', 'A', n, n, b, n, re, left, n, right, n, work, size(work), info)
  print *, info, re(1)
end program
