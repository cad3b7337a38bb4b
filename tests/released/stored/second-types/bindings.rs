#[repr(C)]
pub struct point {
    pub x: i32,
    pub y: i32,
}

#[repr(C)]
pub struct blob {
    pub bytes: f32,
}

pub const ORIGIN: point = point { x: 0, y: 0 };
