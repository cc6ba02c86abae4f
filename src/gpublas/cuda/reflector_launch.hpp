// The host's view of our kernels for reflectors. gpublas/kernels/reflector.hpp says what they compute.
#pragma once

#include "gpublas/cuda/launch.hpp"
#include "gpublas/kernels/reflector.hpp"

namespace tandem::gpu::cuda {

/// The strip kernel has a warp for each column.
template <class T>
inline constexpr int householder_cols = sizeof(T) > sizeof(double) ? 16 : 32;

template <class T>
void householder_strip(const Launch& on, Oriented<T> a, DeviceView<T> tau);

/// As many as the scratch memory has packets for.
inline constexpr int householder_panel_cols = 256;

template <class T>
void householder_panel(const Launch& on, Oriented<T> a, DeviceView<T> tau);

template <class T>
void reconstruct(const Launch& on, const Reconstruction<T>& panel);

template <class T>
void unpack_reflectors(const Launch& on, Oriented<const T> v, Index first_row, DeviceView<T> to);

template <class T>
void weigh_gram(const Launch& on, DeviceView<const T> tau, DeviceView<T> gram, DeviceView<T> t);

template <class T>
void multiply_upper(const Launch& on, Oriented<T> a, DeviceView<const T> r);

/// C = beta C plus the `count` compact matrices of C's shape at `slices`, added in order.
template <class T>
void sum_slices(const Launch& on, const T* slices, Index count, T beta, DeviceView<T> c);

}  // namespace tandem::gpu::cuda
