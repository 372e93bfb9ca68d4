! leaf() has 100 direct calls, and 50 as a dummy procedure.
subroutine leaf(total)
  integer :: total
  total = total + 1
end subroutine

subroutine apply(step, total)
  external :: step
  integer :: total, i
  do i = 1, 50
    call step(total)
  end do
end subroutine

program calls
  external :: leaf
  integer :: total = 0, i
  do i = 1, 100
    call leaf(total)
  end do
  call apply(leaf, total)
  print '(i0)', total
end program
