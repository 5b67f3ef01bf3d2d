mod kernels;
mod oracle;
