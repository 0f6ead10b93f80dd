# SPDX-License-Identifier: GPL-2.0
#
# Times each URB of the USB Attached SCSI driver, from its submission to its callback.

/^#include "scsiglue.h"/a\
#include <kspan.h>\
\
static int submit_timed(struct urb *urb, gfp_t gfp)\
{\
	struct kspan_timer *timer = KSPAN_START_KEY(urb, "urb");\
	int err;\
\
	kspan_tag_symbol(timer, "dir", usb_pipein(urb->pipe), { 0, "out" }, { USB_DIR_IN, "in" });\
	kspan_tag_int(timer, "endpoint", usb_pipeendpoint(urb->pipe));\
	err = usb_submit_urb(urb, gfp);\
	if (err)\
		kspan_cancel(timer);\
	return err;\
}\
\
static void end_timed(struct urb *urb)\
{\
	struct kspan_timer *timer = kspan_find(urb, "urb");\
\
	kspan_tag_errno(timer, "result", urb->status);\
	kspan_set_bytes(timer, urb->actual_length);\
	kspan_stop(timer);\
}

s/= usb_submit_urb(/= submit_timed(/

/^static void uas_.*_cmplt(struct urb \*urb)$/,/^{/s/^{/{ end_timed(urb);/
