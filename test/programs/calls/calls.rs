// leaf() has 100 direct calls and 50 through a pointer. A panic then unwinds through fail().
static mut SINK: u32 = 0;

#[no_mangle]
#[inline(never)]
pub fn leaf(value: u32) {
    unsafe { std::ptr::write_volatile(std::ptr::addr_of_mut!(SINK), value) }
}

#[no_mangle]
#[inline(never)]
pub fn direct() {
    (0..100).for_each(leaf);
}

#[no_mangle]
#[inline(never)]
pub fn indirect(function: &fn(u32)) {
    for value in 0..50 {
        unsafe { std::ptr::read_volatile(function)(value) }
    }
}

#[no_mangle]
#[inline(never)]
pub fn fail() {
    leaf(0);
    std::panic::resume_unwind(Box::new(0));
}

fn main() {
    direct();
    indirect(&(leaf as fn(u32)));
    assert!(std::panic::catch_unwind(fail).is_err());
}
