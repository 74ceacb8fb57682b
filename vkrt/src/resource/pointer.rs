//! Buffer references.

use super::{Buffer, Bytes};
use crate::error::Result;
use crate::layout::{Kind, Type, Value};
use ash::vk;
use bytemuck::{Pod, Zeroable};
use std::marker::PhantomData;

/// A buffer reference for a `#[push]` or `#[uniform]` field. It keeps its buffer alive, as does
/// every command that is given it. The default is null.
#[repr(transparent)]
pub struct Ptr<T, Header = ()> {
    raw: RawPtr,
    types: PhantomData<fn() -> (T, Header)>,
}

#[derive(Clone, Default)]
pub(crate) struct RawPtr {
    pub address: u64,
    pub target: Option<Bytes>,
}

/// A buffer reference to store inside a buffer, from [`Ptr::address`]. It is a bare number, which
/// keeps nothing alive. The default is null.
#[repr(transparent)]
pub struct Address<T, Header = ()> {
    address: u64,
    types: PhantomData<fn() -> (T, Header)>,
}

impl<T, Header> Buffer<T, Header> {
    /// A reference to its first byte, for kernels that say `unsafe(pointers)`.
    ///
    /// # Errors
    /// If the device lacks `bufferDeviceAddress`.
    pub fn ptr(&self) -> Result<Ptr<T, Header>> {
        let device = self.gpu().device();
        let query =
            device.buffer_address.ok_or_else(|| crate::Error::missing("bufferDeviceAddress", "`Ptr`"))?;
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.bytes.buffer.raw());
        // SAFETY: with the feature on, every buffer is made to have an address.
        let address = unsafe { query(device.raw.handle(), &info) } + self.bytes.offset;
        Ok(Ptr { raw: RawPtr { address, target: Some(self.bytes.clone()) }, types: PhantomData })
    }
}

impl<T, Header> Ptr<T, Header> {
    /// The address alone.
    pub fn address(&self) -> Address<T, Header> {
        Address { address: self.raw.address, types: PhantomData }
    }
}

impl<T, Header> Address<T, Header> {
    /// The number that a shader sees.
    pub fn get(self) -> u64 {
        self.address
    }
}

// Deriving these would ask them of `T` too.
impl<T, Header> Clone for Ptr<T, Header> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), types: PhantomData }
    }
}

impl<T, Header> Default for Ptr<T, Header> {
    fn default() -> Self {
        Self { raw: RawPtr::default(), types: PhantomData }
    }
}

impl<T, Header> PartialEq for Ptr<T, Header> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl<T, Header> std::fmt::Debug for Ptr<T, Header> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.address().fmt(f)
    }
}

impl<T, Header> Clone for Address<T, Header> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, Header> Copy for Address<T, Header> {}

impl<T, Header> Default for Address<T, Header> {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl<T, Header> PartialEq for Address<T, Header> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<T, Header> std::fmt::Debug for Address<T, Header> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#x}", self.address)
    }
}

// SAFETY: it is a transparent `u64`.
unsafe impl<T, Header> Zeroable for Address<T, Header> {}
// SAFETY: it is a transparent `u64`.
unsafe impl<T: 'static, Header: 'static> Pod for Address<T, Header> {}

// SAFETY: it is a transparent `RawPtr`, which is what an owning pointer stands for.
unsafe impl<T: Value + Pod, Header: Value + Pod> Value for Ptr<T, Header> {
    const TYPE: Type<'static> = Type {
        name: "Ptr",
        size: size_of::<Self>(),
        kind: Kind::Pointer { owning: true, element: &T::TYPE, header: &Header::TYPE },
    };
}

// SAFETY: it is a transparent `u64`. It holds outlines, since `T` may contain this very type.
unsafe impl<T: Value + Pod, Header: Value + Pod> Value for Address<T, Header> {
    const TYPE: Type<'static> = Type {
        name: "Address",
        size: size_of::<Self>(),
        kind: Kind::Pointer { owning: false, element: &T::OUTLINE, header: &Header::OUTLINE },
    };
}
